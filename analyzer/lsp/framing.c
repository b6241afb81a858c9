#include "analyzer/lsp/framing.h"

#include "analyzer/report/json_value.h"
#include "analyzer/system/utf8.h"
#include "models/base/quantity.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

static const char length_field[] = "Content-Length:";
enum { FIELD_BYTES = sizeof length_field - 1, MOST_LENGTH_LINE_BYTES = 80 };

static bool is_length_field(const char *line, const char *end) {
    return end - line >= FIELD_BYTES && strncasecmp(line, length_field, FIELD_BYTES) == 0;
}

/* The start of a `Content-Length` line with no quote in it, from `first` on and ending at `newline`; or NULL. */
static const char *length_line_before(const char *first, const char *newline) {
    for (const char *at = newline; at > first && newline - at < MOST_LENGTH_LINE_BYTES;) {
        at--;
        if (*at == '"' || *at == '\n')
            return NULL;
        if (is_length_field(at, newline))
            return at;
    }
    return NULL;
}

/* The first such line within bytes `from` to `to` of the input; or NULL. No byte is searched twice. */
static const char *find_next_header(FrameReader *reader, size_t from, size_t to) {
    const char *bytes = buffer_bytes(&reader->input).bytes;
    for (size_t at = reader->searched > from ? reader->searched : from; at < to;) {
        const char *newline = memchr(bytes + at, '\n', to - at);
        if (!newline)
            break;
        const char *header = length_line_before(bytes + from, newline);
        if (header)
            return header;
        at = (size_t)(newline - bytes) + 1;
    }
    reader->searched = to;
    return NULL;
}

static void consume(FrameReader *reader, size_t count) {
    buffer_drop(&reader->input, count);
    reader->searched = 0;
}

static FrameStatus lose(FrameReader *reader, size_t count) {
    consume(reader, count);
    reader->is_lost = true;
    return FRAME_FAULT;
}

/* Passes over what is left of a faulty message, and over line endings between two good ones. */
static bool reach_header(FrameReader *reader) {
    Bytes input = buffer_bytes(&reader->input);
    size_t count = 0;
    bool was_lost = reader->is_lost;
    if (was_lost) {
        const char *header = find_next_header(reader, 0, input.length);
        reader->is_lost = !header;
        if (header)
            count = (size_t)(header - input.bytes);
        else if (input.length > MOST_LENGTH_LINE_BYTES)
            count = input.length - MOST_LENGTH_LINE_BYTES;
    } else
        while (count < input.length && (input.bytes[count] == '\r' || input.bytes[count] == '\n'))
            count++;
    if (count || was_lost)
        consume(reader, count);
    return !reader->is_lost;
}

static bool read_length(const char *at, const char *end, size_t *length, Error *err) {
    while (at < end && isblank((unsigned char)*at))
        at++;
    const char *digits = at;
    for (*length = 0; at < end && isdigit((unsigned char)*at); at++)
        *length = *length > FRAME_MOST_BODY_BYTES ? *length : 10 * *length + (size_t)(*at - '0');
    bool has_digits = at > digits;
    while (at < end && isblank((unsigned char)*at))
        at++;
    if (!has_digits || at < end)
        return error_set(err, NO_LOC, "`Content-Length` is not a number of bytes");
    return *length <= FRAME_MOST_BODY_BYTES ||
           error_set(err, NO_LOC, "a message may hold %s at most", quantity_bytes(FRAME_MOST_BODY_BYTES).text);
}

static bool is_field(const char *line, const char *end) {
    const char *at = line;
    while (at < end && (isalnum((unsigned char)*at) || *at == '-' || *at == '_'))
        at++;
    return at > line && at < end && *at == ':';
}

typedef struct {
    size_t header_bytes, body_bytes;
    bool has_length;
} MessageHeader;

static bool read_field(const char *line, const char *end, MessageHeader *header, Error *err) {
    if (!is_field(line, end))
        return error_set(err, NO_LOC, "a message must start with a header such as `Content-Length: 52`");
    if (!is_length_field(line, end))
        return true;
    if (header->has_length)
        return error_set(err, NO_LOC, "the header has two `Content-Length` lines");
    header->has_length = true;
    return read_length(line + FIELD_BYTES, end, &header->body_bytes, err);
}

static FrameStatus read_header(Bytes input, MessageHeader *header, Error *err) {
    size_t most = input.length < FRAME_MOST_HEADER_BYTES ? input.length : FRAME_MOST_HEADER_BYTES;
    for (const char *line = input.bytes, *newline;; line = newline + 1) {
        newline = memchr(line, '\n', most - (size_t)(line - input.bytes));
        if (!newline && most < FRAME_MOST_HEADER_BYTES)
            return FRAME_INCOMPLETE;
        if (!newline) {
            error_set(err, NO_LOC, "a header may hold %d bytes at most", FRAME_MOST_HEADER_BYTES);
            return FRAME_FAULT;
        }
        const char *end = newline > line && newline[-1] == '\r' ? newline - 1 : newline;
        header->header_bytes = (size_t)(newline - input.bytes) + 1;
        if (end == line)
            break;
        if (!read_field(line, end, header, err))
            return FRAME_FAULT;
    }
    if (!header->has_length)
        error_set(err, NO_LOC, "the header has no `Content-Length`");
    return header->has_length ? FRAME_MESSAGE : FRAME_FAULT;
}

/* Some editors send a file's bytes as they are. Each malformed one becomes one character, as it is to them. */
static json_t *parse_body(Bytes body, Error *err) {
    const size_t flags = JSON_DECODE_ANY | JSON_ALLOW_NUL;
    json_error_t fault;
    json_t *message = json_loadb(body.bytes, body.length, flags, &fault);
    if (!message && json_error_code(&fault) == json_error_invalid_utf8) {
        Arena arena = {0};
        message = json_loads(utf8_repair(&arena, arena_strndup(&arena, body.bytes, body.length)), flags, &fault);
        arena_release(&arena);
    }
    if (!message)
        error_set(err, NO_LOC, "the message is not JSON: %s, at byte %d", fault.text, fault.position);
    return message;
}

FrameStatus frame_read(FrameReader *reader, json_t **message, Error *err) {
    if (!reach_header(reader))
        return FRAME_INCOMPLETE;
    Bytes input = buffer_bytes(&reader->input);
    MessageHeader header = {0};
    FrameStatus status = read_header(input, &header, err);
    if (status != FRAME_MESSAGE)
        return status == FRAME_FAULT ? lose(reader, 1) : status;

    size_t end = header.header_bytes + header.body_bytes;
    if (find_next_header(reader, header.header_bytes, end < input.length ? end : input.length)) {
        error_set(err, NO_LOC, "the message is shorter than its `Content-Length`");
        return lose(reader, header.header_bytes);
    }
    if (input.length < end)
        return FRAME_INCOMPLETE;
    *message = parse_body((Bytes){input.bytes + header.header_bytes, header.body_bytes}, err);
    if (!*message)
        return lose(reader, header.header_bytes);
    consume(reader, end);
    return FRAME_MESSAGE;
}

void frame_write(Buffer *output, json_t *message) {
    Arena arena = {0};
    Text body = {.arena = &arena};
    json_write_compact(&body, message);
    const char *header = arena_printf(&arena, "%s %zu\r\n\r\n", length_field, body.length);
    buffer_append(output, (Bytes){header, strlen(header)});
    buffer_append(output, (Bytes){body.bytes, body.length});
    arena_release(&arena);
}
