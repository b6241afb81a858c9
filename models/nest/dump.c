#include "models/nest/dump.h"

#include "models/base/text.h"

#include <inttypes.h>

typedef struct {
    Text text;
    const Nest *nest;
    NodeList loops;
} Dumper;

static const char *leaf_name(const Expr *leaf, void *context) {
    Dumper *d = context;
    if (leaf->kind == EXPR_SIZE)
        return d->nest->sizes.items[leaf->value].name;
    for (size_t k = 0; k < d->loops.count; k++) {
        const Loop *loop = &d->loops.items[k]->loop;
        if (loop->iterator == leaf)
            return loop->variable && loop->variable_value == leaf ? loop->variable
                                                                  : arena_printf(d->text.arena, "x%zu", k);
    }
    const char *kind = leaf->kind == EXPR_DATA ? "data" : leaf->kind == EXPR_BRANCH ? "branch" : "stray";
    return arena_printf(d->text.arena, "%s%" PRId64, kind, leaf->value);
}

static const char *spelt(Dumper *d, const Expr *e) { return expr_format(d->text.arena, e, leaf_name, d); }

static void dump_access(Dumper *d, const Access *access) {
    text_printf(&d->text, "%s %s", access->write ? "store" : "load", access->array->name);
    for (int k = 0; k < access->array->rank && access->subscripts; k++)
        text_printf(&d->text, "[%s]", spelt(d, access->subscripts[k]));
    text_printf(&d->text, " at %s", spelt(d, access->offset));
    if (access->orderly_offset != access->offset)
        text_printf(&d->text, " or %s", spelt(d, access->orderly_offset));
}

static void dump_nodes(Dumper *d, const NodeList *nodes, int indent);

static void dump_node(Dumper *d, Node *node, int indent) {
    text_printf(&d->text, "%*s%%%zu ", indent, "", node->id);
    if (node->kind == NODE_LOOP) {
        VEC_PUSH(d->text.arena, d->loops, node);
        text_printf(&d->text, "for %s in [%s, %s) at line %d", spelt(d, node->loop.iterator),
                    spelt(d, node->loop.lower), spelt(d, node->loop.upper), node->loc.line);
    } else if (node->kind == NODE_GUARD) {
        text_printf(&d->text, "if %s", spelt(d, node->guard.condition));
    } else if (node->kind == NODE_ACCESS) {
        dump_access(d, &node->access);
    } else if (node->kind == NODE_OPERATION) {
        text_printf(&d->text, "%s %s x%" PRId64, op_class_name(node->operation.op_class),
                    precision_name(node->operation.precision), node->operation.lanes);
    } else if (node->kind == NODE_SCALAR) {
        text_printf(&d->text, "carry %s", node->scalar.name ? node->scalar.name : "");
    } else {
        text_printf(&d->text, "note at line %d: %s", node->loc.line, node->note.message);
    }
    for (size_t k = 0; k < NODE_MAX_OPERANDS; k++)
        if (node->operands[k])
            text_printf(&d->text, " <%%%zu", node->operands[k]->id);
    text_printf(&d->text, "\n");
    if (node->kind == NODE_LOOP)
        dump_nodes(d, &node->loop.scalars, indent + 2);
    if (node_body(node))
        dump_nodes(d, node_body(node), indent + 2);
    d->loops.count -= node->kind == NODE_LOOP;
}

static void dump_nodes(Dumper *d, const NodeList *nodes, int indent) {
    VEC_EACH (node, *nodes)
        dump_node(d, *node, indent);
}

const char *nest_dump(Arena *arena, const Nest *nest) {
    Dumper d = {.text = {.arena = arena}, .nest = nest};
    text_printf(&d.text, "%s\n", nest->name);
    dump_nodes(&d, &nest->body, 2);
    return text_string(&d.text);
}
