// For the workaround `spell_out_reflect`. naga never gives a name that ends in two underscores.
float2 reflect__(float2 ray, float2 normal) { return ray + (-2.0 * dot(ray, normal)) * normal; }
float3 reflect__(float3 ray, float3 normal) { return reflect(ray, normal); }
float4 reflect__(float4 ray, float4 normal) { return reflect(ray, normal); }
float reflect__(float ray, float normal) { return reflect(ray, normal); }
#define reflect reflect__
