#include "analyzer/lsp/schedule.h"

#include "analyzer/lsp/queries.h"
#include "analyzer/lsp/study/study.h"
#include "analyzer/report/json_value.h"

#include <math.h>

/* Headers and configuration are watched from here, because not every editor offers to. */
static const double look_every_seconds = 1;

static const size_t most_memory_bytes = (size_t)8 << 30;

typedef struct {
    const Session *session;
    const Document *document;
    Studied *studied; /* in the worker */
} StudyJob;

void schedule_document(Document *document, double delay_seconds) {
    child_cancel(&document->worker);
    document->due_at = clock_seconds() + delay_seconds;
}

/* They wait longer than the document that the user is looking at, so that it has the cores to itself. */
void schedule_dependents(Session *session, const Document *document) {
    for (Document *other = session->documents; other; other = other->next)
        if (other != document && document_depends_on(other, document->path))
            schedule_document(other, 2 * session->options->debounce_seconds);
}

/* The message of `cause` continues "the analysis". */
static void fail(Session *session, Document *document, const Error *cause, const char *remedy) {
    Error err = {0};
    error_set(&err, NO_LOC, "the analysis %s", cause->message);
    error_remedy(&err, "%s", remedy);
    document_take_failure(document, study_failure(document, &err));
    document->due_at = INFINITY;
    session_publish(session, document);
    queries_answer(session, document);
}

static void study(Arena *arena, Text *result, const void *context) {
    const StudyJob *job = context;
    const Session *session = job->session;
    *job->studied =
        study_document(arena, session->options, session->documents, job->document, session->client.markdown);
    json_write_compact(result, job->studied->result);
}

static void study_further(Arena *arena, Text *result, const void *context) {
    (void)arena;
    const StudyJob *job = context;
    json_write_compact(result, study_actions(job->studied));
}

static void start(Session *session, Document *document, double now) {
    Error err = {0};
    document_inputs_changed(document); /* the analysis is about to read them as they are */
    document->due_at = now + session->options->timeout_seconds;
    ChildTask task = {study, &(StudyJob){session, document, &(Studied){0}}, .is_detached = true,
                      .most_memory_bytes = most_memory_bytes, .sequel = study_further};
    if (!child_start(&document->worker, &task, &err))
        fail(session, document, &err, "");
}

static void give_up(Session *session, Document *document) {
    Error err = {0};
    child_time_out(&document->worker, session->options->timeout_seconds, &err);
    fail(session, document, &err, "`rafter lsp --timeout SECONDS` allows it longer");
}

/* A header that was opened first can now be seen through the file that includes it. */
static void retry_headers(Session *session, const Document *includer) {
    for (Document *other = session->documents; other; other = other->next)
        if (document_is_unanalysed(other) && document_depends_on(includer, other->path))
            schedule_document(other, 0);
}

static void take_marks(Session *session, Document *document, json_t *result) {
    bool is_overtaken = document_inputs_changed(document), had_result = document->has_result;
    document_take_result(document, result);
    if (is_overtaken) /* the next look at the inputs then finds them changed */
        document->inputs_stamp++;
    session_publish(session, document);
    if (document->has_result && !had_result)
        retry_headers(session, document);
}

void schedule_finish(Session *session, Document *document) {
    Arena arena = {0};
    Error err = {.message = "gave no result"};
    Bytes text;
    json_t *result =
        child_finish(&arena, &document->worker, &text, &err) ? json_loadb(text.bytes, text.length, 0, NULL) : NULL;
    arena_release(&arena);
    if (!result) {
        fail(session, document, &err, "if `rafter check` fails on this file too, that is a fault in Rafter");
        return;
    }
    if (document->worker.is_in_sequel) {
        take_marks(session, document, result);
    } else {
        document_take_actions(document, result);
        document->due_at = INFINITY;
    }
    queries_answer_overdue(session, clock_seconds());
}

static void look_at_inputs(Session *session, double now) {
    session->next_look_at = now + look_every_seconds;
    for (Document *document = session->documents; document; document = document->next)
        if (isinf(document->due_at) && document_inputs_changed(document))
            document->due_at = now;
}

/* Of those that are due, the one that became so last. */
static Document *next_to_start(const Session *session, double now) {
    Document *next = NULL;
    int busy = 0;
    for (Document *document = session->documents; document; document = document->next)
        if (child_is_busy(&document->worker))
            busy++;
        else if (document->due_at <= now && (!next || document->due_at > next->due_at))
            next = document;
    return busy < SCHEDULE_MOST_WORKERS ? next : NULL;
}

double schedule_advance(Session *session, double now) {
    if (now >= session->next_look_at)
        look_at_inputs(session, now);
    for (Document *document = session->documents; document; document = document->next)
        if (child_is_busy(&document->worker) && document->due_at <= now)
            give_up(session, document);
    for (Document *next; (next = next_to_start(session, now));)
        start(session, next, now);

    /* One that is due but has no worker yet waits for a worker to end, which wakes the server. */
    double next_at = session->documents ? session->next_look_at : INFINITY;
    for (const Document *document = session->documents; document; document = document->next)
        if (document->due_at > now)
            next_at = fmin(next_at, document->due_at);
    return next_at;
}
