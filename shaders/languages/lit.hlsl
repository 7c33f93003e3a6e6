cbuffer Scene : register(b0) {
    float4x4 camera;
    float4x4 model;
    float3 sun;
    float ambient;
};

Texture2D tiles : register(t0);
SamplerState smoothly : register(s0);

struct Point {
    float4 position : SV_Position;
    float3 normal : NORMAL;
    float2 uv : TEXCOORD0;
};

Point VSMain(float3 position : POSITION, float3 normal : NORMAL, float2 uv : TEXCOORD0) {
    Point result;
    result.position = mul(camera, mul(model, float4(position, 1)));
    result.normal = mul((float3x3)model, normal);
    result.uv = uv;
    return result;
}

float4 PSMain(Point input) : SV_Target {
    float light = lerp(ambient, 1, saturate(dot(normalize(input.normal), sun)));
    return float4(tiles.Sample(smoothly, input.uv).rgb * light, 1);
}
