#include "analyzer/lsp/queries.h"

#include "analyzer/report/json_value.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_WAITING = 64 };
static const double patience_seconds = 2;

struct Query {
    Query *next;
    QueryKind kind;
    const Document *document;
    json_t *id;
    json_t *only; /* the kinds of code action that are wanted, or NULL for all */
    Range range;
    double overdue_at;
};

static bool touches(Range a, Range b) { return a.start <= b.end && b.start <= a.end; }

static void say_outdated(json_t *contents) {
    Arena arena = {0};
    const char *value = json_string_value(json_object_get(contents, "value"));
    json_put_text(contents, "value",
                  arena_printf(&arena, "Out of date: this is from an earlier version of the file.\n\n%s", value));
    arena_release(&arena);
}

/* Hovers are listed outer before inner, and the innermost is meant. */
static json_t *hover_for(const Query *query) {
    const Document *document = query->document;
    for (size_t k = json_array_size(document->hovers); k-- > 0;) {
        const json_t *mark = json_array_get(document->hovers, k);
        if (!range_holds(mark_range(mark), query->range.start))
            continue;
        json_t *hover = marks_for_client(mark, &document->lines);
        if (!document->actions)
            say_outdated(json_object_get(hover, "contents"));
        return hover;
    }
    return NULL;
}

/* A hint stands at the end of its loop's first line, wherever that is by now. */
static json_t *hints_for(const Query *query) {
    const Document *document = query->document;
    json_t *hints = json_array(), *mark;
    size_t index;
    json_array_foreach (document->hints, index, mark) {
        size_t end = lines_around(&document->lines, mark_range(mark).start).end;
        if (!touches((Range){end, end}, query->range))
            continue;
        json_t *hint = json_copy(mark);
        json_object_del(hint, "range");
        json_put(hint, "position", lines_position(&document->lines, end));
        if (document->failure)
            json_put(hint, "label",
                     json_sprintf("%s \u00b7 out of date", json_string_value(json_object_get(mark, "label"))));
        json_array_append_new(hints, hint);
    }
    return hints;
}

/* Asking for `refactor` also asks for `refactor.rewrite`. */
static bool is_wanted_kind(const json_t *only, const char *kind) {
    for (size_t k = 0; k < json_array_size(only); k++) {
        const char *wanted = json_string_value(json_array_get(only, k));
        if (wanted && text_starts_with(kind, wanted) && (!*wanted || strchr(".", kind[strlen(wanted)])))
            return true;
    }
    return !json_is_array(only);
}

/* With the version, an editor refuses the edits if the text has changed meanwhile. */
static json_t *workspace_edit(const Session *session, const Document *document, json_t *edits) {
    if (!session->client.versioned_edits)
        return json_pack("{s:{s:O}}", "changes", document->uri, edits);
    return json_pack("{s:[{s:{s:s, s:I}, s:O}]}", "documentChanges", "textDocument", "uri", document->uri, "version",
                     document->version, "edits", edits);
}

static json_t *actions_for(const Session *session, const Query *query) {
    const Document *document = query->document;
    json_t *actions = json_array(), *mark;
    size_t index;
    json_array_foreach (document->actions, index, mark) {
        if (!touches(mark_range(mark), query->range) ||
            !is_wanted_kind(query->only, json_string_value(json_object_get(mark, "kind"))))
            continue;
        json_t *action = marks_for_client(mark, &document->lines);
        json_put(action, "edit", workspace_edit(session, document, json_object_get(action, "edits")));
        json_object_del(action, "edits");
        json_object_del(action, "range");
        json_array_append_new(actions, action);
    }
    return actions;
}

static void answer(Session *session, const Query *query) {
    session_reply(session, query->id,
                  query->kind == QUERY_HOVER   ? hover_for(query)
                  : query->kind == QUERY_HINTS ? hints_for(query)
                                               : actions_for(session, query));
}

static void unlink_query(Query **link) {
    Query *query = *link;
    *link = query->next;
    json_decref(query->id);
    json_decref(query->only);
    free(query);
}

/* False if too many wait already. */
static bool keep_waiting(Session *session, const Query *query) {
    size_t count = 0;
    Query **link = &session->queries;
    for (; *link; link = &(*link)->next)
        count++;
    *link = count < MOST_WAITING ? malloc(sizeof *query) : NULL;
    if (!*link)
        return false;
    **link = *query;
    json_incref(query->id);
    json_incref(query->only);
    return true;
}

static bool read_place(Query *query, const json_t *params) {
    const Lines *lines = &query->document->lines;
    return query->kind == QUERY_HOVER
               ? lines_read_position(lines, json_object_get(params, "position"), &query->range.start)
               : lines_read_range(lines, json_object_get(params, "range"), &query->range);
}

/* The worker finds the actions last. */
static bool can_be_answered(const Query *query) {
    return isinf(query->document->due_at) || (query->kind != QUERY_ACTIONS && query->document->worker.is_in_sequel);
}

/* A client that cannot be told to ask for hints again gets them when they are ready, however long that takes. */
bool query_ask(Session *session, QueryKind kind, json_t *id, const json_t *params) {
    bool is_patient = kind == QUERY_HINTS && !session->client.hint_refresh;
    Query query = {.kind = kind,
                   .document = session_named_document(session, params),
                   .id = id,
                   .only = json_object_get(json_object_get(params, "context"), "only"),
                   .overdue_at = is_patient ? INFINITY : clock_seconds() + patience_seconds};
    if (!json_is_string(json_object_get(json_object_get(params, "textDocument"), "uri")) ||
        (query.document && !read_place(&query, params)))
        return false;
    if (!query.document)
        session_reply(session, id, NULL);
    else if (can_be_answered(&query) || !keep_waiting(session, &query))
        answer(session, &query);
    return true;
}

void queries_answer(Session *session, const Document *document) {
    for (Query *query = session->queries; query; query = query->next)
        if (query->document == document)
            query->overdue_at = -INFINITY;
    queries_answer_overdue(session, -INFINITY);
}

double queries_answer_overdue(Session *session, double now) {
    double next = INFINITY;
    for (Query **link = &session->queries; *link;) {
        if ((*link)->overdue_at <= now || can_be_answered(*link)) {
            answer(session, *link);
            unlink_query(link);
        } else {
            next = fmin(next, (*link)->overdue_at);
            link = &(*link)->next;
        }
    }
    return next;
}

void query_cancel(Session *session, const json_t *id) {
    Query **link = &session->queries;
    while (*link && !json_equal((*link)->id, id))
        link = &(*link)->next;
    if (!*link)
        return;
    session_refuse(session, (*link)->id, FAULT_CANCELLED, "the request was cancelled");
    unlink_query(link);
}
