#include "models/sizes/followers.h"

#include "models/base/integer.h"

void followers_update(const Nest *nest, Bindings *bindings) {
    for (size_t s = 0; s < nest->sizes.count; s++) {
        int64_t value = 0;
        if (bindings->sizes[s].follows && bindings_evaluate(bindings, nest->sizes.items[s].fallback, &value))
            bindings->sizes[s].value = int_max(value, 0);
    }
}

bool size_is_followed(const Nest *nest, const Bindings *bindings, size_t index) {
    for (size_t s = 0; s < nest->sizes.count; s++)
        if (bindings->sizes[s].follows && size_followed(&nest->sizes.items[s]) == index)
            return true;
    return false;
}

size_t size_leader(const Nest *nest, const Bindings *bindings, size_t index) {
    return bindings->sizes[index].follows ? size_followed(&nest->sizes.items[index]) : index;
}

bool size_is_open(const Nest *nest, const Bindings *bindings, size_t index) {
    return bindings->sizes[index].from == FROM_ASSUMED && !nest->sizes.items[index].fallback;
}
