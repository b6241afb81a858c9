/* session.h: the state that the server's parts share, and what they send to the client. */
#pragma once

#include "analyzer/lsp/buffer.h"
#include "analyzer/lsp/document/document.h"
#include "analyzer/lsp/server.h"
#include "analyzer/system/process.h"

typedef enum { PHASE_STARTING, PHASE_SERVING, PHASE_SHUT_DOWN } Phase;

/* The protocol's error codes. */
typedef enum {
    FAULT_PARSE = -32700,
    FAULT_INVALID_REQUEST = -32600,
    FAULT_UNKNOWN_METHOD = -32601,
    FAULT_INVALID_PARAMS = -32602,
    FAULT_NOT_INITIALIZED = -32002,
    FAULT_CANCELLED = -32800,
} Fault;

/* What the client says that it can do. */
typedef struct {
    bool markdown, hint_refresh, versioned_edits;
} Abilities;

typedef struct Query Query;

typedef struct {
    const ServerOptions *options;
    Phase phase;
    bool wants_exit;
    Abilities client;
    Buffer output;
    Document *documents;
    Query *queries; /* that wait for an analysis, oldest first */
    json_int_t requests_sent;
    double next_look_at; /* at the documents' inputs on disk */
} Session;

/* NULL if it is not open. */
Document *session_document(const Session *session, const char *uri);
/* The one that `params` names in its `textDocument`. */
Document *session_named_document(const Session *session, const json_t *params);

/* These take over `result` and `params`, and borrow `id`, which is NULL if the request's is not known. */
void session_reply(Session *session, json_t *id, json_t *result);
void session_refuse(Session *session, json_t *id, Fault fault, const char *message);
void session_notify(Session *session, const char *method, json_t *params);
/* For the editor's log. */
void session_log_error(Session *session, const char *message);

/* Sends the document's diagnostics, and has the client ask for hints again. */
void session_publish(Session *session, const Document *document);
