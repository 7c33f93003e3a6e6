cbuffer Clear : register(b0) { uint4 bits; };
Texture2DMS<float4> source : register(t0);
ByteAddressBuffer bytes : register(t1);

float4 cover(uint vertex : SV_VertexID) : SV_Position {
    return float4(vertex == 1 ? 3.0 : -1.0, vertex == 2 ? 3.0 : -1.0, 0.0, 1.0);
}

uint4 clear_uint() : SV_Target {
    return bits;
}

int4 clear_sint() : SV_Target {
    return asint(bits);
}

float4 resolve(float4 position : SV_Position) : SV_Target {
    uint width, height, samples;
    source.GetDimensions(width, height, samples);
    float4 sum = 0.0;
    for (uint index = 0; index < samples; index++) {
        sum += source.Load(int2(position.xy), index);
    }
    return sum / samples;
}

// `bits` holds the first byte's offset, the row pitch and the bit.
void stencil_bit(float4 position : SV_Position) {
    uint at = bits.x + uint(position.y) * bits.y + uint(position.x);
    if ((bytes.Load(at & ~3u) >> (at % 4 * 8) & bits.z) == 0) {
        discard;
    }
}
