#include "analyzer/lsp/document/uri.h"

#include "models/base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char *after_prefix(const char *text, const char *prefix) {
    return strncasecmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static const char *encoded_path(const char *uri) {
    const char *rest = after_prefix(uri, "file:"), *host = rest ? after_prefix(rest, "//") : NULL;
    if (host)
        rest = host[0] == '/' ? host : after_prefix(host, "localhost");
    return rest && rest[0] == '/' ? rest : NULL;
}

/* A `%` that starts no escape stands for itself: some editors encode nothing. */
const char *uri_to_path(Arena *arena, const char *uri) {
    const char *at = encoded_path(uri);
    if (!at)
        return NULL;
    char *path = arena_strdup(arena, at), *out = path;
    while (*at) {
        bool is_escape = at[0] == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2]);
        *out = is_escape ? (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16) : *at;
        at += is_escape ? 3 : 1;
        if (!*out++)
            return NULL;
    }
    *out = '\0';
    return path;
}

const char *uri_from_path(Arena *arena, const char *path) {
    Text uri = {.arena = arena};
    text_printf(&uri, "file://");
    for (const char *at = path; *at; at++)
        text_printf(&uri, isalnum((unsigned char)*at) || strchr("/-._~", *at) ? "%c" : "%%%02X", (unsigned char)*at);
    return text_string(&uri);
}
