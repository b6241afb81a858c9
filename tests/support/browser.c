#include "tests/support/browser.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Chromium reads commands from descriptor 3 and answers on 4; each message ends with a zero. */
enum { COMMAND_DESCRIPTOR = 3, REPLY_DESCRIPTOR = 4, SPARE_DESCRIPTOR = 100, PATIENCE_MS = 180000 };

static const char *text_at(json_t *object, const char *key) { return json_string_value(json_object_get(object, key)); }

static json_t *receive(Browser *browser) {
    Text *unread = &browser->unread;
    while (strlen(text_string(unread)) == unread->length) {
        char block[65536];
        if (poll(&(struct pollfd){.fd = browser->replies, .events = POLLIN}, 1, PATIENCE_MS) != 1)
            fail_msg("Chromium does not answer");
        ssize_t count = read(browser->replies, block, sizeof block);
        if (count <= 0)
            fail_msg("Chromium has ended");
        text_append(unread, block, (size_t)count);
    }
    size_t used = strlen(unread->bytes) + 1;
    json_t *message = json_loads(unread->bytes, 0, NULL);
    unread->length -= used;
    memmove(unread->bytes, unread->bytes + used, unread->length + 1);
    return message;
}

static void note_event(Browser *browser, json_t *event) {
    static const char *const complaints[] = {"Runtime.consoleAPICalled", "Runtime.exceptionThrown", "Log.entryAdded",
                                             "Page.javascriptDialogOpening"};
    Arena *arena = &browser->arena;
    const char *method = text_at(event, "method");
    browser->loaded |= text_equal(method, "Page.loadEventFired");
    if (text_equal(method, "Network.requestWillBeSent"))
        VEC_PUSH(arena, browser->requests,
                 arena_strdup(arena, json_string_value(json_at(event, "params.request.url"))));
    for (size_t k = 0; k < COUNT_OF(complaints); k++)
        if (text_equal(method, complaints[k])) {
            char *text = json_dumps(event, 0);
            VEC_PUSH(arena, browser->complaints, arena_strdup(arena, text));
            free(text);
        }
}

static void send_command(Browser *browser, const char *method, json_t *parameters) {
    json_t *command = json_pack("{si ss so* ss*}", "id", ++browser->last_id, "method", method, "params", parameters,
                                "sessionId", browser->session);
    char *text = json_dumps(command, 0);
    file_write_descriptor(browser->commands, (Bytes){text, strlen(text) + 1});
    free(text);
    json_decref(command);
}

json_t *browser_call(Browser *browser, const char *method, json_t *parameters) {
    send_command(browser, method, parameters);
    for (;;) {
        json_t *message = receive(browser), *result = json_incref(json_object_get(message, "result"));
        bool is_answer = json_integer_value(json_object_get(message, "id")) == browser->last_id;
        if (is_answer && !result)
            fail_msg("%s: %s", method, json_string_value(json_at(message, "error.message")));
        note_event(browser, message);
        json_decref(message);
        if (is_answer)
            return result;
        json_decref(result);
    }
}

static void spawn(Browser *browser, int commands, int replies) {
    const char *program = getenv("CHROMIUM") ? getenv("CHROMIUM") : "chromium";
    const char *words[] = {program,
                           "--headless",
                           "--remote-debugging-pipe",
                           "--disable-gpu",
                           "--disable-quic",
                           "--no-first-run",
                           "--disable-background-networking",
                           "--disable-component-update",
                           "--disable-sync",
                           "--disable-dev-shm-usage",
                           "--host-resolver-rules=MAP * ~NOTFOUND",
                           "--window-size=1440,1100",
                           arena_printf(&browser->arena, "--user-data-dir=%s", browser->profile),
                           geteuid() == 0 ? "--no-sandbox" : NULL, /* it will not start as root otherwise */
                           NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, replies, SPARE_DESCRIPTOR);
    posix_spawn_file_actions_adddup2(&actions, commands, COMMAND_DESCRIPTOR);
    posix_spawn_file_actions_adddup2(&actions, SPARE_DESCRIPTOR, REPLY_DESCRIPTOR);
    posix_spawn_file_actions_addclose(&actions, SPARE_DESCRIPTOR);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    int cause = posix_spawnp(&browser->process, program, &actions, NULL, (char *const *)words, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (cause)
        fail_msg("cannot run `%s`: %s; scripts/test installs it", program, strerror(cause));
}

void browser_start(Browser *browser) {
    *browser = (Browser){.unread.arena = &browser->arena};
    signal(SIGPIPE, SIG_IGN);
    browser->profile = folder_make_scratch(&browser->arena, &(Error){0});
    int to_browser[2] = {-1, -1}, from_browser[2] = {-1, -1};
    assert_true(browser->profile && pipe2(to_browser, O_CLOEXEC) == 0 && pipe2(from_browser, O_CLOEXEC) == 0);
    spawn(browser, to_browser[0], from_browser[1]);
    close(to_browser[0]);
    close(from_browser[1]);
    browser->commands = to_browser[1];
    browser->replies = from_browser[0];

    json_t *page = browser_call(browser, "Target.createTarget", json_pack("{ss}", "url", "about:blank"));
    json_t *attached = browser_call(browser, "Target.attachToTarget",
                                    json_pack("{ss sb}", "targetId", text_at(page, "targetId"), "flatten", 1));
    browser->session = arena_strdup(&browser->arena, text_at(attached, "sessionId"));
    json_decref(page);
    json_decref(attached);
    for (const char *const *method =
             (const char *[]){"Page.enable", "Runtime.enable", "Log.enable", "Network.enable", NULL};
         *method; method++)
        json_decref(browser_call(browser, *method, NULL));
}

void browser_stop(Browser *browser) {
    browser->session = NULL;
    send_command(browser, "Browser.close", NULL);
    close(browser->commands);
    waitpid(browser->process, NULL, 0);
    close(browser->replies);
    folder_remove_scratch(browser->profile);
    arena_release(&browser->arena);
}

static void load(Browser *browser, const char *method, json_t *parameters) {
    browser->complaints = browser->requests = (StringList){0};
    browser_ask(browser, "'so that any earlier load has been heard of'");
    browser->loaded = false;
    json_decref(browser_call(browser, method, parameters));
    while (!browser->loaded) {
        json_t *event = receive(browser);
        note_event(browser, event);
        json_decref(event);
    }
}

void browser_open(Browser *browser, const char *path) {
    load(browser, "Page.navigate", json_pack("{ss+}", "url", "file://", path));
}

void browser_reload(Browser *browser) { load(browser, "Page.reload", NULL); }

void browser_resize(Browser *browser, int width, int height) {
    json_decref(browser_call(
        browser, "Emulation.setDeviceMetricsOverride",
        json_pack("{si si si sb}", "width", width, "height", height, "deviceScaleFactor", 1, "mobile", 0)));
}

const char *browser_ask(Browser *browser, const char *expression) {
    const char *code = arena_printf(&browser->arena, "String(%s)", expression);
    json_t *answer =
        browser_call(browser, "Runtime.evaluate", json_pack("{ss sb}", "expression", code, "includeCommandLineAPI", 1));
    if (json_object_get(answer, "exceptionDetails"))
        fail_msg("%s: %s", expression, json_string_value(json_at(answer, "result.description")));
    const char *value = arena_strdup(&browser->arena, json_string_value(json_at(answer, "result.value")));
    json_decref(answer);
    return value;
}

static void use_mouse(Browser *browser, const char *type, double x, double y) {
    json_decref(
        browser_call(browser, "Input.dispatchMouseEvent",
                     json_pack("{ss sf sf ss si}", "type", type, "x", x, "y", y, "button", "left", "clickCount", 1)));
}

void browser_drag(Browser *browser, const char *expression, double across, double down) {
    const char *middle =
        browser_ask(browser, arena_printf(&browser->arena,
                                          "(element => { element.scrollIntoView({block: 'center', inline: 'center'}); "
                                          "const box = element.getBoundingClientRect(); "
                                          "return [box.x + box.width / 2, box.y + box.height / 2]; })(%s)",
                                          expression));
    char *comma = NULL;
    double x = strtod(middle, &comma), y = strtod(comma + 1, NULL);
    use_mouse(browser, "mousePressed", x, y);
    if (across != 0 || down != 0)
        use_mouse(browser, "mouseMoved", x + across, y + down);
    use_mouse(browser, "mouseReleased", x + across, y + down);
}

void browser_click(Browser *browser, const char *expression) { browser_drag(browser, expression, 0, 0); }

void browser_type(Browser *browser, const char *expression, const char *text) {
    browser_click(browser, expression);
    browser_ask(browser, "document.activeElement.select()");
    browser_press(browser, "Backspace");
    if (*text)
        json_decref(browser_call(browser, "Input.insertText", json_pack("{ss}", "text", text)));
}

void browser_press(Browser *browser, const char *key) {
    static const struct {
        const char *key, *text;
        int code;
    } keys[] = {{"Tab", "", 9},       {"Enter", "\r", 13}, {"End", "", 35}, {"ArrowDown", "", 40},
                {"Backspace", "", 8}, {"+", "+", 187},     {"0", "0", 48}};
    for (size_t k = 0; k < COUNT_OF(keys); k++)
        for (int up = 0; up < 2 && text_equal(keys[k].key, key); up++)
            json_decref(browser_call(browser, "Input.dispatchKeyEvent",
                                     json_pack("{ss ss ss si}", "type", up ? "keyUp" : "keyDown", "key", key, "text",
                                               keys[k].text, "windowsVirtualKeyCode", keys[k].code)));
}
