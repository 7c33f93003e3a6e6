// The source of lit.spv: slangc lit.slang -target spirv -O0 -fvk-use-entrypoint-name -o lit.spv

struct Scene {
    float4x4 camera;
    float4x4 model;
    float3 sun;
    float ambient;
};

ConstantBuffer<Scene> scene;
Sampler2D tiles;

struct Point {
    float4 position : SV_Position;
    float3 normal;
    float2 uv;
};

[shader("vertex")]
Point place(float3 position, float3 normal, float2 uv) {
    return { mul(scene.camera, mul(scene.model, float4(position, 1))), mul(scene.model, float4(normal, 0)).xyz, uv };
}

[shader("fragment")]
float4 paint(Point input) : SV_Target {
    let light = lerp(scene.ambient, 1, saturate(dot(normalize(input.normal), scene.sun)));
    return float4(tiles.Sample(input.uv).rgb * light, 1);
}
