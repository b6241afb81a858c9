#include "models/base/language.h"

#include "models/base/text.h"

#include <ctype.h>
#include <string.h>

bool language_same_name(Language language, const char *a, const char *b) {
    if (language != LANGUAGE_FORTRAN || !a || !b)
        return text_equal(a, b);
    for (;; a++, b++) {
        a += strspn(a, " ");
        b += strspn(b, " ");
        if (!*a || tolower((unsigned char)*a) != tolower((unsigned char)*b))
            return !*a && !*b;
    }
}
