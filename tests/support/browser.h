/* browser.h: headless Chromium, driven through the DevTools protocol over a pair of pipes. It is `chromium` on the
 * PATH, or $CHROMIUM. Anything that goes wrong fails the test. */
#pragma once

#include "models/base/text.h"
#include "tests/support/run.h"

#include <sys/types.h>

typedef struct {
    Arena arena;
    const char *profile, *session;
    pid_t process;
    int commands, replies, last_id;
    Text unread;
    bool loaded;
    /* Since the page was opened: console messages, exceptions and dialogs; and every address that it asked for. */
    StringList complaints, requests;
} Browser;

void browser_start(Browser *browser);
void browser_stop(Browser *browser);

/* Opens a local file, and waits until it has loaded. */
void browser_open(Browser *browser, const char *path);
/* The same for the address that it is at. */
void browser_reload(Browser *browser);
/* Of the page, in pixels; 0 gives it the window's again. */
void browser_resize(Browser *browser, int width, int height);
/* Sends any command of the protocol to the page, and releases `parameters`. Returns a new reference to its result. */
json_t *browser_call(Browser *browser, const char *method, json_t *parameters);
/* The value of a JavaScript expression, as a string. `$` and `$$` in it find one element and all. */
const char *browser_ask(Browser *browser, const char *expression);
/* With the mouse, at the middle of the element that `expression` gives, on whatever lies on top there. */
void browser_click(Browser *browser, const char *expression);
/* From the same place, by so many pixels. */
void browser_drag(Browser *browser, const char *expression, double across, double down);
/* Replaces what the field that `expression` gives holds. */
void browser_type(Browser *browser, const char *expression, const char *text);
/* `key` is as in KeyboardEvent: "Tab", "Enter", "End", "ArrowDown", "Backspace", "+" or "0". */
void browser_press(Browser *browser, const char *key);
