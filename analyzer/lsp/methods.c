#include "analyzer/lsp/methods.h"

#include "analyzer/lsp/framing.h"
#include "analyzer/lsp/queries.h"
#include "analyzer/lsp/schedule.h"
#include "models/base/text.h"

#include <string.h>

/* The whole text comes with each change. A message that is lost then costs one analysis, and cannot leave the server
 * with a wrong text from which to make edits. */
enum { SYNC_FULL = 1 };

/* `id` is NULL for a notification. False, with nothing sent, if `params` is malformed. */
typedef bool MethodHandler(Session *session, json_t *id, json_t *params);

/* The value at a path of keys such as "workspace.inlayHint"; NULL if there is none. */
static json_t *member_at(json_t *value, const char *path) {
    for (size_t length; value && *path; path += length + (path[length] == '.')) {
        length = strcspn(path, ".");
        value = json_object_getn(value, path, length);
    }
    return value;
}

static Abilities abilities_of(json_t *capabilities) {
    Abilities abilities = {
        .hint_refresh = json_is_true(member_at(capabilities, "workspace.inlayHint.refreshSupport")),
        .versioned_edits = json_is_true(member_at(capabilities, "workspace.workspaceEdit.documentChanges")),
    };
    const json_t *formats = member_at(capabilities, "textDocument.hover.contentFormat");
    for (size_t k = 0; k < json_array_size(formats); k++)
        abilities.markdown |= text_equal(json_string_value(json_array_get(formats, k)), "markdown");
    return abilities;
}

/* It offers nothing that clangd does, other than what editors merge. */
static bool initialize(Session *session, json_t *id, json_t *params) {
    session->client = abilities_of(json_object_get(params, "capabilities"));
    session->phase = PHASE_SERVING;
    json_t *sync =
        json_pack("{s:b, s:i, s:{s:b}}", "openClose", true, "change", SYNC_FULL, "save", "includeText", false);
    json_t *capabilities = json_pack("{s:s, s:o, s:b, s:b, s:{s:[s]}}", "positionEncoding", "utf-16",
                                     "textDocumentSync", sync, "hoverProvider", true, "inlayHintProvider", true,
                                     "codeActionProvider", "codeActionKinds", "quickfix");
    session_reply(session, id,
                  json_pack("{s:o, s:{s:s, s:s}}", "capabilities", capabilities, "serverInfo", "name", "rafter",
                            "version", session->options->version));
    return true;
}

static void close_document(Session *session, Document *document) {
    queries_answer(session, document);
    schedule_dependents(session, document);
    Document **link = &session->documents;
    while (*link != document)
        link = &(*link)->next;
    *link = document->next;
    document_close(document);
}

void methods_close_all(Session *session) {
    while (session->documents)
        close_document(session, session->documents);
}

static bool shut_down(Session *session, json_t *id, json_t *params) {
    (void)params;
    methods_close_all(session);
    session->phase = PHASE_SHUT_DOWN;
    session_reply(session, id, NULL);
    return true;
}

static bool cancel(Session *session, json_t *id, json_t *params) {
    (void)id;
    query_cancel(session, json_object_get(params, "id"));
    return true;
}

static bool did_open(Session *session, json_t *id, json_t *params) {
    (void)id;
    const char *uri = json_string_value(member_at(params, "textDocument.uri"));
    const json_t *text = member_at(params, "textDocument.text");
    if (!uri || !json_is_string(text))
        return false;
    Document *document = session_document(session, uri);
    if (document)
        close_document(session, document);
    document = document_open(uri, json_string_value(member_at(params, "textDocument.languageId")),
                             (Bytes){json_string_value(text), json_string_length(text)});
    if (!document)
        return true;
    document->version = json_integer_value(member_at(params, "textDocument.version"));
    document->next = session->documents;
    session->documents = document;
    schedule_document(document, 0);
    schedule_dependents(session, document);
    return true;
}

static bool did_change(Session *session, json_t *id, json_t *params) {
    (void)id;
    Document *document = session_named_document(session, params);
    const json_t *changes = json_object_get(params, "contentChanges");
    if (!document || !json_is_array(changes))
        return json_is_array(changes);
    queries_answer(session, document);
    size_t applied = 0;
    while (applied < json_array_size(changes) &&
           document_change(document, json_array_get(changes, applied), FRAME_MOST_BODY_BYTES))
        applied++;
    bool is_whole = applied == json_array_size(changes);
    if (is_whole)
        document->version = json_integer_value(member_at(params, "textDocument.version"));
    schedule_document(document, session->options->debounce_seconds);
    schedule_dependents(session, document);
    return is_whole;
}

/* Saving ends the debounce. It also tries again what has failed: the missing header may be there now. */
static bool did_save(Session *session, json_t *id, json_t *params) {
    (void)id;
    const Document *saved = session_named_document(session, params);
    for (Document *document = session->documents; document; document = document->next)
        if (!child_is_busy(&document->worker) && (document == saved || document->failure))
            schedule_document(document, document == saved ? 0 : session->options->debounce_seconds);
    return true;
}

static bool did_close(Session *session, json_t *id, json_t *params) {
    (void)id;
    Document *document = session_named_document(session, params);
    if (!document)
        return true;
    session_notify(session, "textDocument/publishDiagnostics",
                   json_pack("{s:s, s:[]}", "uri", document->uri, "diagnostics"));
    close_document(session, document);
    return true;
}

static bool hover(Session *session, json_t *id, json_t *params) { return query_ask(session, QUERY_HOVER, id, params); }
static bool hints(Session *session, json_t *id, json_t *params) { return query_ask(session, QUERY_HINTS, id, params); }
static bool actions(Session *session, json_t *id, json_t *params) {
    return query_ask(session, QUERY_ACTIONS, id, params);
}

typedef struct {
    const char *name;
    bool is_request;
    Phase phase;
    MethodHandler *handle;
} Method;

static const Method methods[] = {
    {"initialize", true, PHASE_STARTING, initialize},
    {"shutdown", true, PHASE_SERVING, shut_down},
    {"$/cancelRequest", false, PHASE_SERVING, cancel},
    {"textDocument/didOpen", false, PHASE_SERVING, did_open},
    {"textDocument/didChange", false, PHASE_SERVING, did_change},
    {"textDocument/didSave", false, PHASE_SERVING, did_save},
    {"textDocument/didClose", false, PHASE_SERVING, did_close},
    {"textDocument/hover", true, PHASE_SERVING, hover},
    {"textDocument/inlayHint", true, PHASE_SERVING, hints},
    {"textDocument/codeAction", true, PHASE_SERVING, actions},
};

static const Method *find_method(const char *name, bool is_request) {
    for (size_t k = 0; k < COUNT_OF(methods); k++)
        if (methods[k].is_request == is_request && text_equal(methods[k].name, name))
            return &methods[k];
    return NULL;
}

static void refuse_request(Session *session, json_t *id, const Method *method) {
    if (session->phase == PHASE_STARTING)
        session_refuse(session, id, FAULT_NOT_INITIALIZED, "the first request must be `initialize`");
    else if (session->phase == PHASE_SHUT_DOWN)
        session_refuse(session, id, FAULT_INVALID_REQUEST, "the server has been shut down");
    else if (method)
        session_refuse(session, id, FAULT_INVALID_REQUEST, "the server has been initialized already");
    else
        session_refuse(session, id, FAULT_UNKNOWN_METHOD, "Rafter does not offer this method");
}

static void dispatch(Session *session, const char *name, json_t *id, json_t *params) {
    const Method *method = find_method(name, id != NULL);
    if (!method || method->phase != session->phase) {
        if (id)
            refuse_request(session, id, method);
        return;
    }
    if (method->handle(session, id, params))
        return;
    Error err = {0};
    error_set(&err, NO_LOC, "the parameters of `%s` are malformed", name);
    if (id)
        session_refuse(session, id, FAULT_INVALID_PARAMS, err.message);
    else
        session_log_error(session, err.message);
}

void methods_handle(Session *session, json_t *message) {
    const char *name = json_string_value(json_object_get(message, "method"));
    json_t *id = json_object_get(message, "id");
    bool has_valid_id = json_is_number(id) || json_is_string(id);
    bool is_reply = !name && id && (json_object_get(message, "result") || json_object_get(message, "error"));
    if (is_reply)
        return;
    if (!name || (id && !has_valid_id))
        session_refuse(session, has_valid_id ? id : NULL, FAULT_INVALID_REQUEST,
                       "a message is an object with a `method`, and its `id` is a number or a string");
    else if (text_equal(name, "exit"))
        session->wants_exit = true;
    else
        dispatch(session, name, id, json_object_get(message, "params"));
}
