#include <cstdint>
#include <vector>

// A store of a byte may change the vector's own pointers, so neither compiler uses SIMD.
void bytes(std::vector<uint8_t> &v) {
    for (std::size_t i = 0; i < v.size(); i++) v[i]++;
}
void words(std::vector<uint32_t> &v) {
    for (std::size_t i = 0; i < v.size(); i++) v[i]++;
}
