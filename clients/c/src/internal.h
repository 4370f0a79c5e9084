/* What the library's files share. The prefix keeps it apart from a program that links statically. */
#ifndef ROCECM_INTERNAL_H
#define ROCECM_INTERNAL_H

#include <json.h>
#include <stdbool.h>

#include "rocecm.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

struct queued_event {
    struct rocecm_event event;
    struct queued_event *next;
    json_object *line; /* Holds the strings. */
    uint8_t private_data[];
};

/* 0 for an event that this release does not know. */
enum rocecm_event_type rocecm_internal_event_type(const char *name);
/* NULL without memory. */
struct queued_event *rocecm_internal_event(enum rocecm_event_type type, json_object *line);

/* Sets errno and the channel's text, and returns -1. */
int rocecm_internal_fail(struct rocecm_channel *channel, int error, const char *text);

/* Sends a request, and waits for its reply. It stores the reply's number `field`, if that is not NULL. */
int rocecm_internal_call(struct rocecm_channel *channel, json_object *request, const char *field, uint64_t *value);
/* The same for a request about a connection, for which a batching channel does not wait. */
int rocecm_internal_post(struct rocecm_channel *channel, json_object *request, uint64_t connection);

/* Adds a field whose name is a literal. Without memory it frees the request and returns NULL, which it also passes on. */
json_object *rocecm_internal_with(json_object *request, const char *name, json_object *value);

static inline const char *text_of(json_object *line, const char *name)
{
    const char *text = json_object_get_string(json_object_object_get(line, name));

    return text ? text : "";
}

#endif
