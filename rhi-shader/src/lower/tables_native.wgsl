// Residents in the backend's arrays. The first word of each one's row is its index, or zero while it is hidden.

struct Words { all: array<u32> }

@group(GROUP) @binding(0) var<storage> places: array<u32>;
@group(GROUP) @binding(3) var<storage> buffers: binding_array<Words, BUFFERS>;

fn place_of(resident: u32) -> u32 {
    return places[resident * 4];
}

// The length is kept beside the index, since `arrayLength` is not valid on an element that differs between invocations.
fn words_in_buffer(place: u32) -> u32 {
    return places[arrayLength(&places) - (BUFFERS - place) * 4 + 1];
}

fn word_in_buffer(place: u32, index: u32) -> u32 {
    let is_inside = index < words_in_buffer(place);
    return select(0, buffers[place].all[select(0, index, is_inside)], is_inside);
}
