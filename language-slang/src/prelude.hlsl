// What Microsoft's compilers take, and Slang does not.

// A vector is cut to a shorter one. Any other conversion is preferred, and one to a scalar is never implied.
#define RHI_CUT(To, From) \
    extension vector<To, 3> { __implicit_conversion(5000) __init(vector<From, 4> all) { this = vector<To, 3>(all.xyz); } } \
    extension vector<To, 2> { \
        __implicit_conversion(5000) __init(vector<From, 3> all) { this = vector<To, 2>(all.xy); } \
        __implicit_conversion(6000) __init(vector<From, 4> all) { this = vector<To, 2>(all.xy); } \
    } \
    extension To { __init<let N : int>(vector<From, N> all) { this = To(all[0]); } }
#define RHI_CUTS(To) RHI_CUT(To, float) RHI_CUT(To, int) RHI_CUT(To, uint)
RHI_CUTS(float) RHI_CUTS(int) RHI_CUTS(uint)
