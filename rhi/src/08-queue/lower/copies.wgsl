// Copies all the mips of a texture into words, one after the other and without gaps.

struct Job { texels: u32, first_word: u32, width: u32, height: u32, encoding: u32, a: u32, b: u32, c: u32 }

var<immediate> job: Job;
@group(0) @binding(0) var image: texture_2d<f32>;
@group(0) @binding(1) var<storage, read_write> words: array<u32>;

const SRGB = 2u;
const HALF = 3u;
const FLOAT = 4u;

@compute @workgroup_size(64)
fn copy_texels(@builtin(global_invocation_id) id: vec3u) {
    let texel = id.y * 65536 + id.x;
    if texel >= job.texels { return; }
    var size = vec2(job.width, job.height);
    var mip = 0u;
    var within = texel;
    while within >= size.x * size.y {
        within -= size.x * size.y;
        size = max(size / 2, vec2(1));
        mip += 1;
    }
    var color = textureLoad(image, vec2(within % size.x, within / size.x), mip);
    if job.encoding == FLOAT {
        for (var channel = 0u; channel < 4; channel++) {
            words[job.first_word + texel * 4 + channel] = bitcast<u32>(color[channel]);
        }
    } else if job.encoding == HALF {
        words[job.first_word + texel * 2] = pack2x16float(color.xy);
        words[job.first_word + texel * 2 + 1] = pack2x16float(color.zw);
    } else {
        if job.encoding == SRGB {
            let curved = 1.055 * pow(color.rgb, vec3(1 / 2.4)) - 0.055;
            color = vec4(select(curved, color.rgb * 12.92, color.rgb <= vec3(0.0031308)), color.a);
        }
        words[job.first_word + texel] = pack4x8unorm(color);
    }
}
