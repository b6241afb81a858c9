#include "analyzer/lsp/server.h"

#include "analyzer/lsp/framing.h"
#include "analyzer/lsp/methods.h"
#include "analyzer/lsp/queries.h"
#include "analyzer/lsp/schedule.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <unistd.h>

enum { WATCH_INPUT, WATCH_OUTPUT, WATCH_WORKERS, WATCH_COUNT = WATCH_WORKERS + SCHEDULE_MOST_WORKERS };
/* A client that sends and does not read is made to wait once this much is queued for it. */
enum { MOST_QUEUED_BYTES = 64 << 20, LAST_WRITE_MS = 2000, MOST_WAIT_MS = 60000 };

/* False at the end of the input. */
static bool read_messages(Session *session, FrameReader *reader) {
    bool is_open = buffer_read(&reader->input, STDIN_FILENO);
    while (!session->wants_exit) {
        json_t *message = NULL;
        Error err = {0};
        FrameStatus status = frame_read(reader, &message, &err);
        if (status == FRAME_INCOMPLETE)
            break;
        if (status == FRAME_FAULT)
            session_refuse(session, NULL, FAULT_PARSE, err.message);
        else
            methods_handle(session, message);
        json_decref(message);
    }
    return is_open;
}

/* Does what is due, and returns the milliseconds until more is. */
static int advance(Session *session) {
    double now = clock_seconds(), next_analysis = schedule_advance(session, now);
    double next = fmin(next_analysis, queries_answer_overdue(session, now));
    return (int)fmin(ceil(1e3 * fmax(next - now, 0)), MOST_WAIT_MS);
}

/* Waits for something to happen, and deals with it. False once the client has gone. */
static bool take_turn(Session *session, FrameReader *reader) {
    int wait_ms = advance(session);
    size_t queued = buffer_bytes(&session->output).length, count = WATCH_WORKERS;
    struct pollfd watched[WATCH_COUNT] = {
        [WATCH_INPUT] = {.fd = queued < MOST_QUEUED_BYTES ? STDIN_FILENO : -1, .events = POLLIN},
        [WATCH_OUTPUT] = {.fd = queued ? STDOUT_FILENO : -1, .events = POLLOUT},
    };
    Document *analysed[WATCH_COUNT] = {0};
    for (Document *document = session->documents; document && count < WATCH_COUNT; document = document->next)
        if (child_is_busy(&document->worker)) {
            analysed[count] = document;
            watched[count++] = (struct pollfd){.fd = document->worker.descriptor, .events = POLLIN};
        }
    if (poll(watched, count, wait_ms) < 0)
        return errno == EINTR;

    /* One result may cancel the other worker. Messages come last, since they may close these documents. */
    for (size_t k = WATCH_WORKERS; k < count; k++)
        if (watched[k].revents && child_is_busy(&analysed[k]->worker))
            schedule_finish(session, analysed[k]);
    if (watched[WATCH_OUTPUT].revents && !buffer_write(&session->output, STDOUT_FILENO))
        return false;
    return !watched[WATCH_INPUT].revents || read_messages(session, reader);
}

static void send_the_rest(Buffer *output) {
    struct pollfd watched = {.fd = STDOUT_FILENO, .events = POLLOUT};
    while (buffer_bytes(output).length && poll(&watched, 1, LAST_WRITE_MS) > 0 && buffer_write(output, STDOUT_FILENO)) {
    }
}

bool server_run(const ServerOptions *options) {
    Session session = {.options = options};
    FrameReader reader = {0};
    while (!session.wants_exit && take_turn(&session, &reader)) {
    }
    methods_close_all(&session);
    send_the_rest(&session.output);
    buffer_release(&session.output);
    buffer_release(&reader.input);
    return session.phase == PHASE_SHUT_DOWN;
}
