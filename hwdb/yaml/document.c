/* Builds the tree from libyaml's events, so that every limit is checked as the file is read. */
#include "hwdb/yaml/document.h"

#include "models/base/map.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#include <yaml.h>

enum { MOST_BYTES = 1 << 20, MOST_DEPTH = 32, MOST_NODES = 100000 };

typedef struct {
    const YamlNode *node;
    size_t node_count;
    int height;
} Anchor;

typedef struct {
    Arena *arena;
    const char *file, *text;
    size_t length;
    yaml_parser_t parser;
    yaml_event_t event;
    Map anchors;
    size_t node_count; /* with aliases expanded */
    int deepest;       /* that the node being read has reached */
    Error *err;
} YamlReader;

static SourceLoc place(const YamlReader *reader, yaml_mark_t mark) {
    return (SourceLoc){reader->file, (int)mark.line + 1, (int)mark.column + 1};
}

static SourceLoc place_of_byte(const YamlReader *reader, size_t offset) {
    SourceLoc loc = {reader->file, 1, 1};
    for (size_t k = 0; k < offset && k < reader->length; k++) {
        loc.line += reader->text[k] == '\n';
        loc.column = reader->text[k] == '\n' ? 1 : loc.column + 1;
    }
    return loc;
}

static bool line_is_indented_by_tab(const YamlReader *reader, int line) {
    size_t at = 0;
    for (; at < reader->length && line > 1; at++)
        line -= reader->text[at] == '\n';
    while (at < reader->length && reader->text[at] == ' ')
        at++;
    return at < reader->length && reader->text[at] == '\t';
}

static bool syntax_error(const YamlReader *reader) {
    const yaml_parser_t *parser = &reader->parser;
    const char *problem = parser->problem ? parser->problem : "out of memory";
    if (parser->error == YAML_READER_ERROR) {
        error_set(reader->err, place_of_byte(reader, parser->problem_offset), "not UTF-8 text: %s", problem);
        return error_remedy(reader->err, "save the file as plain text in UTF-8");
    }
    SourceLoc loc = place(reader, parser->problem_mark);
    error_set(reader->err, loc, "not valid YAML: %s", problem);
    if (line_is_indented_by_tab(reader, loc.line))
        return error_remedy(reader->err, "indent with spaces, not tabs");
    if (memmem(reader->text, reader->length, "```", 3))
        return error_remedy(reader->err, "remove the ``` lines of the Markdown fence");
    const char *no_break = memmem(reader->text, reader->length, "\u00a0", strlen("\u00a0"));
    if (no_break)
        return error_remedy(reader->err, "the no-break space on line %d may be the cause: use ordinary spaces",
                            place_of_byte(reader, (size_t)(no_break - reader->text)).line);
    return error_remedy(reader->err, "check the indentation, brackets and quotes from line %d on",
                        parser->context ? place(reader, parser->context_mark).line : loc.line);
}

static bool advance(YamlReader *reader) {
    yaml_event_delete(&reader->event);
    return yaml_parser_parse(&reader->parser, &reader->event) || syntax_error(reader);
}

static bool grow(YamlReader *reader, size_t nodes, int depth) {
    SourceLoc loc = place(reader, reader->event.start_mark);
    reader->node_count += nodes;
    if (depth > reader->deepest)
        reader->deepest = depth;
    if (depth > MOST_DEPTH)
        error_set(reader->err, loc, "nested more than %d levels deep", MOST_DEPTH);
    else if (reader->node_count > MOST_NODES)
        error_set(reader->err, loc, "more than %d values, counting those that aliases repeat", MOST_NODES);
    else
        return true;
    return error_remedy(reader->err, "check that this is the file you meant");
}

static bool read_scalar(YamlReader *reader, YamlNode *node) {
    const char *text = (const char *)reader->event.data.scalar.value;
    if (strlen(text) != reader->event.data.scalar.length) {
        error_set(reader->err, node->loc, "this text holds a NUL character");
        return error_remedy(reader->err, "remove it");
    }
    bool null = reader->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
                (!*text || strcmp(text, "~") == 0 || strcasecmp(text, "null") == 0);
    node->kind = null ? YAML_NULL : YAML_TEXT;
    node->text = null ? NULL : arena_strdup(reader->arena, text);
    return true;
}

static const YamlNode *read_node(YamlReader *reader, int depth);

static bool read_list(YamlReader *reader, YamlNode *list, int depth) {
    list->kind = YAML_LIST;
    while (advance(reader)) {
        if (reader->event.type == YAML_SEQUENCE_END_EVENT)
            return true;
        const YamlNode *item = read_node(reader, depth + 1);
        if (!item)
            return false;
        VEC_PUSH(reader->arena, list->items, item);
    }
    return false;
}

/* Adds the entries of `from`, a map or a list of maps, whose keys are not yet `seen`. */
static bool merge(YamlReader *reader, YamlNode *map, Map *seen, const YamlNode *from) {
    VEC_EACH (item, from->items)
        if (!merge(reader, map, seen, *item))
            return false;
    VEC_EACH (entry, from->entries)
        if (!map_get_string(seen, entry->key)) {
            map_put_string(reader->arena, seen, entry->key, entry->value);
            VEC_PUSH(reader->arena, map->entries, *entry);
        }
    return from->kind == YAML_LIST || yaml_expect(from, YAML_MAP, "what `<<` merges", reader->err);
}

static bool read_map(YamlReader *reader, YamlNode *map, int depth) {
    map->kind = YAML_MAP;
    Map seen = {0};
    const YamlNode *merged = NULL;
    while (advance(reader)) {
        if (reader->event.type == YAML_MAPPING_END_EVENT)
            return !merged || merge(reader, map, &seen, merged);
        const YamlNode *key = read_node(reader, depth + 1);
        if (!key || !yaml_expect(key, YAML_TEXT, "a key", reader->err) || !advance(reader))
            return false;
        const YamlNode *value = read_node(reader, depth + 1), *earlier = map_get_string(&seen, key->text);
        if (!value)
            return false;
        if (earlier) {
            error_set(reader->err, key->loc, "`%.60s` is given twice", key->text);
            return error_remedy(reader->err, "keep this one or the one on line %d", earlier->loc.line);
        }
        map_put_string(reader->arena, &seen, key->text, key);
        if (strcmp(key->text, "<<") == 0)
            merged = value;
        else
            VEC_PUSH(reader->arena, map->entries, (YamlEntry){key->text, key->loc, value});
    }
    return false;
}

static const YamlNode *read_alias(YamlReader *reader, int depth) {
    const char *name = (const char *)reader->event.data.alias.anchor;
    const Anchor *anchor = map_get_string(&reader->anchors, name);
    if (anchor)
        return grow(reader, anchor->node_count, depth + anchor->height) ? anchor->node : NULL;
    error_set(reader->err, place(reader, reader->event.start_mark), "`*%.60s` refers to no earlier value", name);
    error_remedy(reader->err, "mark the value with `&%.60s` before this place, or put this text in quotes", name);
    return NULL;
}

static const char *anchor_name(const YamlReader *reader) {
    const yaml_event_t *event = &reader->event;
    const yaml_char_t *name = event->type == YAML_SCALAR_EVENT           ? event->data.scalar.anchor
                              : event->type == YAML_SEQUENCE_START_EVENT ? event->data.sequence_start.anchor
                                                                         : event->data.mapping_start.anchor;
    return name ? arena_strdup(reader->arena, (const char *)name) : NULL;
}

/* Starts at the node's first event and stops at its last. An anchor counts from its node's end, so none is circular. */
static const YamlNode *read_node(YamlReader *reader, int depth) {
    yaml_event_type_t type = reader->event.type;
    if (type == YAML_ALIAS_EVENT)
        return read_alias(reader, depth);
    const char *name = anchor_name(reader);
    size_t count_before = reader->node_count;
    int deepest_before = reader->deepest;
    reader->deepest = depth;
    YamlNode *node = ARENA_NEW(reader->arena, YamlNode);
    node->loc = place(reader, reader->event.start_mark);
    if (!grow(reader, 1, depth) || !(type == YAML_SCALAR_EVENT           ? read_scalar(reader, node)
                                     : type == YAML_SEQUENCE_START_EVENT ? read_list(reader, node, depth)
                                                                         : read_map(reader, node, depth)))
        return NULL;
    if (name) {
        Anchor anchor = {node, reader->node_count - count_before, reader->deepest - depth};
        map_put_string(reader->arena, &reader->anchors, name, arena_copy(reader->arena, &anchor, sizeof anchor));
    }
    if (deepest_before > reader->deepest)
        reader->deepest = deepest_before;
    return node;
}

/* The one document that is not empty. */
static const YamlNode *read_stream(YamlReader *reader) {
    YamlNode empty = {.kind = YAML_NULL, .loc = {reader->file, 1, 1}};
    const YamlNode *root = arena_copy(reader->arena, &empty, sizeof empty);
    while (advance(reader)) {
        if (reader->event.type == YAML_STREAM_END_EVENT)
            return root;
        if (reader->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        const YamlNode *node = advance(reader) ? read_node(reader, 1) : NULL;
        if (!node)
            return NULL;
        if (node->kind != YAML_NULL && root->kind != YAML_NULL) {
            error_set(reader->err, node->loc, "a second document starts here");
            error_remedy(reader->err, "remove the `---` line above, or give each document its own file");
            return NULL;
        }
        if (node->kind != YAML_NULL)
            root = node;
    }
    return NULL;
}

const YamlNode *yaml_read_text(Arena *arena, const char *file, const char *text, size_t length, Error *err) {
    YamlReader reader = {.arena = arena, .file = arena_strdup(arena, file), .text = text, .length = length, .err = err};
    if (length > MOST_BYTES) {
        error_set(err, (SourceLoc){.file = file}, "the file is larger than the limit of 1 MiB");
        error_remedy(err, "check that this is the file you meant");
        return NULL;
    }
    if (!yaml_parser_initialize(&reader.parser)) {
        error_set(err, (SourceLoc){.file = file}, "out of memory");
        return NULL;
    }
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)text, length);
    const YamlNode *root = read_stream(&reader);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    return root;
}

/* Reads until the end or until `capacity` is full; -1 on failure. Opening without blocking makes a named pipe that
 * nothing writes to read as empty, where it would otherwise hang. */
static ssize_t read_up_to(const char *path, char *bytes, size_t capacity) {
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return -1;
    fcntl(descriptor, F_SETFL, 0);
    size_t length = 0;
    ssize_t got = 1;
    while (length < capacity && (got > 0 || (got < 0 && errno == EINTR))) {
        got = read(descriptor, bytes + length, capacity - length);
        length += got > 0 ? (size_t)got : 0;
    }
    int cause = errno;
    close(descriptor);
    errno = cause;
    return got < 0 ? -1 : (ssize_t)length;
}

const YamlNode *yaml_read_file(Arena *arena, const char *path, Error *err) {
    Arena scratch = {0};
    char *text = arena_alloc(&scratch, MOST_BYTES + 1, 1);
    ssize_t length = read_up_to(path, text, MOST_BYTES + 1);
    const YamlNode *root = NULL;
    if (length < 0) {
        error_set(err, (SourceLoc){.file = path}, "cannot read the file: %s", strerror(errno));
        error_remedy(err, "check its path and permissions");
    } else
        root = yaml_read_text(arena, path, text, (size_t)length, err);
    arena_release(&scratch);
    return root;
}
