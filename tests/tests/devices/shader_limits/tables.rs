//! Long arrays of constants, however they are declared.

use super::{assert_everywhere, shader};
use rhi::*;

/// The first has the size of that of marching cubes, and the others more values than Direct3D has registers.
#[test]
fn long_tables_in_glsl_run() -> Result<()> {
    let value = |index: i32| index * 7 % 13 - index / 300;
    let row = |row: i32| Vec::from_iter((0..16).map(|column| value(16 * row + column).to_string())).join(", ");
    for (rows, declaration, between, around) in [
        (256, "const int table[256][16]", "][", ["{", "}"]),
        (260, "const int table[4160]", " * 16 + ", ["", ""]),
        (260, "int table[4160]", " * 16 + ", ["", ""]),
    ] {
        let rows = Vec::from_iter((0..rows).map(|at| around.join(&row(at)))).join(", ");
        let reads = String::from_iter((0..6).map(|at| format!("n[{at}] = table[n[{at}] * 51{between}n[{at}] * 3];")));
        let glsl = format!(
            "#version 450\nlayout(binding = 0) buffer Numbers {{ int n[]; }};
            {declaration} = {{ {rows} }}; void main() {{ {reads} }}"
        );
        let shader = Shader::new(ShaderDesc::glsl(glsl, Stages::COMPUTE))?;
        let wanted = Vec::from_iter((0..6).map(|at| value(at * 51 * 16 + at * 3)));
        println!("{declaration}");
        assert_everywhere(&shader, &[0, 1, 2, 3, 4, 5], &wanted)?;
    }
    Ok(())
}

#[test]
fn an_array_is_zero_until_constants_are_assigned_to_it() -> Result<()> {
    let fill = String::from_iter((0..70).map(|at| {
        format!("a[{at}] = Item(vec3(1, {at}, 3), {}, mat2x2f(1, 2, 3, 4)); a[{at}].turn[1].y = {at}.5;", at % 2 == 1)
    }));
    let item = "struct Item { at: vec3i, is_odd: bool, turn: mat2x2f }
        fn sum(item: Item) -> i32 { return item.at.y * 10000 + i32(item.is_odd) * 1000 + i32(item.turn[1].y * 2); }";
    // It reads before, after rows that are skipped, after the row, at a place that is left out, and past the end.
    let reads = |fill: &str| {
        format!(
            "for (var round = 0; round < 4; round++) {{ n[round + 2] = sum(a[n[0]]); if round == n[1] {{ {fill} }} }}
            n[6] = a[n[0] - 1].at[n[1]]; n[7] = sum(a[n[0] + 1]); n[8] = sum(a[n[0] * 100]);"
        )
    };
    let private =
        shader(&format!("{item} var<private> a: array<Item, 71>; fn fill() {{ {fill} }}"), &reads("fill();"))?;
    let local = shader(item, &format!("var a: array<Item, 71>; {}", reads(&fill)))?;
    for shader in [private, local] {
        assert_everywhere(&shader, &[69, 1, 7, 7, 7, 7, 7, 7, 7], &[69, 1, 0, 0, 691_139, 691_139, 68, 0, 0])?;
    }
    Ok(())
}

#[test]
fn a_mesh_that_glsl_assigns_one_vector_at_a_time_runs() -> Result<()> {
    let fill = String::from_iter((0..2200).map(|at| {
        format!("triangles[{}].{} = vec3({at}.0, -0.25, {});\n", at / 4, ['a', 'b', 'c', 'n'][at % 4], at % 7)
    }));
    let glsl = format!(
        "#version 450\nlayout(binding = 0) buffer Numbers {{ int n[]; }};
        struct Triangle {{ vec3 a, b, c, n; }}; Triangle triangles[550]; void load() {{ {fill} }}
        void main() {{
            load();
            for (int i = 0; i < 550; i++) n[1] += int(dot(triangles[i].c, vec3(1, 4, 0)));
            Triangle one = triangles[n[0]]; n[0] = int(one.n.x * 10 + one.a.z);
        }}"
    );
    let shader = Shader::new(ShaderDesc::glsl(glsl, Stages::COMPUTE))?;
    let wanted = [2199 * 10 + 2196 % 7, (0..550).map(|at| 4 * at + 2 - 1).sum()];
    assert_everywhere(&shader, &[549, 0], &wanted)
}

#[test]
fn every_part_of_a_table_of_nested_arrays_is_read() -> Result<()> {
    let item = |at: i32| match at % 5 {
        0 => "Item()".into(),
        _ => format!("Item({}, array(vec2({at}, 1), vec2i(), vec2(-{at}, 2)), mat2x2f(3, 4, 5, {at}))", at % 2 == 0),
    };
    let outside = format!(
        "struct Item {{ is_even: bool, pairs: array<vec2i, 3>, turn: mat2x2f }} const items = array({});",
        Vec::from_iter((0..187).map(item)).join(", ")
    );
    // It goes one past the end, which gives the last.
    let body = "for (var i = 0; i < 188; i++) {
        let turn = items[i].turn;
        n[i] = items[i].pairs[i % 3][i % 2] * 1000 + i32(turn[1].y - turn[0].x) * 2 + i32(items[i].is_even);
    }";
    let wanted = Vec::from_iter((0..188usize).map(|i| match i.min(186) as i32 {
        at if at % 5 == 0 => 0,
        at => [[at, 1], [0, 0], [-at, 2]][i % 3][i % 2] * 1000 + (at - 3) * 2 + i32::from(at % 2 == 0),
    }));
    assert_everywhere(&shader(&outside, body)?, &[7; 188], &wanted)
}
