//! Which backend and adapter a launch gets.

use crate::{game::*, support::*};
use rhi_testing::Mock;

#[test]
fn code_beats_the_variable_which_beats_the_file() {
    let game = Game::with(["vulkan", "gl", "wgpu", "other"].map(gpu));
    let with_variable =
        |value, arguments: &[&str]| Launch::of(game.command().env("RHI_BACKEND", value).args(arguments));
    assert_eq!(game.launch(&[]).backend(), "vulkan");
    game.configure("backend = 'gl'");
    assert_eq!(game.launch(&[]).backend(), "gl");
    assert_eq!(with_variable("", &[]).backend(), "gl");
    assert_eq!(with_variable("wgpu", &[]).backend(), "wgpu");
    assert_eq!(with_variable("wgpu", &["backend=other"]).backend(), "other");
    assert_eq!(game.journal.take_only("driver"), ["vulkan", "gl", "gl", "wgpu", "other"]);
}

#[test]
fn auto_prefers_hardware_on_any_backend_and_starts_no_driver_after_it() {
    let game = Game::with([Mock::new("vulkan"), gpu("gl"), gpu("wgpu")]);
    let launch = game.launch(&[]);
    assert_eq!(launch.chosen(), ["gl", "Big GPU"]);
    assert_says(launch.all("passed over")[0], &["vulkan", "has only Mock"]);
    let notes = game.journal.take();
    let started: Vec<_> = notes.iter().filter(|note| note.starts_with("driver") || note.starts_with("open")).collect();
    assert_eq!(started, ["driver vulkan", "driver gl", "open gl"]);
    assert_eq!(game.launch(&["deny=gl", "deny=wgpu"]).chosen(), ["vulkan", "Mock"]);
}

#[test]
fn null_is_taken_only_by_name() {
    let game = Game::with([gpu("null")]);
    assert_says(game.launch(&[]).error(), &["no backend can draw here", "the known backends are null"]);
    assert_eq!(game.launch(&["backend=auto,null"]).backend(), "null");
}

#[test]
fn an_adapter_is_chosen_by_kind_or_by_part_of_its_name() {
    let all = [("software", "Soft Pipe"), ("integrated", "Little GPU"), ("discrete", "Big GPU")];
    let game = Game::with([Mock::new("vulkan").adapters(&all), Mock::new("gl").adapters(&[("other", "Virtual")])]);
    for (wanted, chosen) in [
        ("auto", ["vulkan", "Big GPU"]),
        ("Software", ["vulkan", "Soft Pipe"]),
        ("integrated", ["vulkan", "Little GPU"]),
        ("discrete", ["vulkan", "Big GPU"]),
        (" little ", ["vulkan", "Little GPU"]),
        ("virt", ["gl", "Virtual"]),
    ] {
        assert_eq!(game.launch(&[&format!("adapter={wanted}")]).chosen(), chosen);
    }
    assert_says(game.launch(&["adapter=discreet"]).error(), &["Big GPU", "Virtual", "did you mean \"discrete\""]);

    game.configure("adapter = 'little'");
    assert_eq!(game.launch(&[]).chosen(), ["vulkan", "Little GPU"]);
    assert_eq!(game.launch(&["adapter=soft"]).chosen(), ["vulkan", "Soft Pipe"]);
    assert_eq!(game.configure("adapter = 'Sold GPU'").launch(&[]).chosen(), ["vulkan", "Big GPU"]);
}

#[test]
fn fallbacks_are_tried_in_order_and_each_failure_is_told() {
    let no_driver = gpu("vulkan").define("ON_DRIVER", "FAIL(\"no loader\")");
    let game = Game::with([no_driver, gpu("gl").define("ON_OPEN", "FAIL(\"no context\")"), gpu("wgpu"), gpu("other")]);
    let launch = game.configure("backend = 'gl'\nfallback = ['dx12', 'vulkan', 'other', 'wgpu']").launch(&[]);
    assert_eq!(launch.backend(), "other");
    let [gl, dx12, vulkan] = launch.all("passed over")[..] else { panic!("{:?}", launch.all("passed over")) };
    assert_eq!(gl, "the gl backend cannot start: no context");
    assert_says(dx12, &["no backend \"dx12\""]);
    assert_eq!(vulkan, "the vulkan backend cannot start: no loader");

    assert_eq!(game.configure("backend = 'gl'").launch(&[]).backend(), "wgpu");
    assert_says(
        game.configure("backend = 'gl'\nfallback = 'vulkan'").launch(&[]).error(),
        &["no context", "no loader"],
    );
    assert_says(game.configure("backend = 'gl'\nfallback = []").launch(&[]).error(), &["no context"]);

    game.configure("fallback = ['wgpu']");
    assert_says(game.launch(&["backend=vulkan"]).error(), &["no loader"]);
    assert_says(Launch::of(game.command().env("RHI_BACKEND", "gl")).error(), &["no context"]);
    assert_eq!(game.launch(&["backend=vulkan, other"]).backend(), "other");
}

#[test]
fn a_backend_can_be_switched_off_and_on() {
    let game = Game::with(["vulkan", "gl"].map(gpu));
    let launch = game.configure("[backends]\nVK = false\ngl = true").launch(&[]);
    assert_eq!(launch.backend(), "gl");
    assert_eq!(launch.all("passed over"), ["the vulkan backend is switched off in the configuration"]);
    assert_eq!(game.journal.take_only("driver"), ["gl"]);
    assert_eq!(game.launch(&["backend=vulkan"]).backend(), "vulkan");
    assert_eq!(game.launch(&["allow=Vulkan"]).backend(), "vulkan");
    assert_says(game.launch(&["deny=OpenGL", "backend=gl"]).error(), &["switched off by the program"]);
}

#[test]
fn auto_passes_over_gles_with_gl_unless_it_is_switched_on() {
    let game = Game::with([gpu("gl").define("ON_DRIVER", "CRASH"), gpu("gles"), gpu("other")]);
    let launch = game.configure("[backends]\ngl = false").launch(&[]);
    assert_eq!(launch.backend(), "other");
    assert_says(launch.all("passed over")[1], &["gles starts the same driver", "gl backend is switched off"]);
    assert_eq!(game.launch(&["backend=gles"]).backend(), "gles");
    assert_eq!(game.launch(&["allow=gles"]).backend(), "gles");
    assert_eq!(game.configure("[backends]\ngl = false\ngles = true").launch(&[]).backend(), "gles");

    assert_eq!(game.configure("state = 'state'").launch(&["deny=gl"]).backend(), "other");
    assert_eq!(game.launch(&[]).status.code(), None);
    assert_eq!(game.launch(&[]).backend(), "other");
}

#[test]
fn names_work_as_people_type_them() {
    let folder = folder();
    for name in ["vulkan", "gl", "dx12", "My-Own"] {
        Mock::new(name).build(&folder);
    }
    let root = root_of(&folder);
    for (name, spellings) in [
        ("vulkan", &["Vulkan", "vk", " VK\r\n"][..]),
        ("gl", &["OpenGL", "open gl", "GL"]),
        ("dx12", &["d3d12", "Direct3D 12", "DirectX-12"]),
        ("my-own", &["my-own", "MY-OWN"]),
    ] {
        spellings.iter().for_each(|typed| assert_eq!(open(&root, typed).unwrap().adapter().backend, name));
    }
    for (typed, meant) in [("vulcan", "vulkan"), ("opnegl", "gl"), ("my-onw", "my-own")] {
        let error = open(&root, typed).unwrap_err();
        assert_eq!(error.kind(), rhi::ErrorKind::UnknownBackend);
        assert_says(error, &[&format!("did you mean {meant:?}"), "the known backends are vulkan, gl, my-own, dx12"]);
    }
}

#[test]
fn a_device_switches_between_the_adapters_of_one_backend() {
    let folder = folder();
    Mock::new("a").adapters(&[("discrete", "Big"), ("integrated", "Small")]).build(&folder);
    let device = open(&root_of(&folder), "a").unwrap();
    let buffer = device.create_buffer_with("kept", rhi::BufferUsage::empty(), &[5u32, 6]).unwrap();
    for (wish, name) in [("integrated", "Small"), ("big", "Big")] {
        assert_eq!(device.switch(&rhi::SwitchDesc::new("a").adapter(wish)).unwrap().moved_bytes, 8);
        assert_eq!(device.adapter().name, name);
        assert_eq!(device.read_buffer(&buffer).unwrap().wait_as::<u32>().unwrap(), [5, 6]);
    }
}
