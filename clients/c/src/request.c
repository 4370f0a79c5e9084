/* From calls to the daemon's requests. Checking the values is the daemon's job. */
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "internal.h"

/* More than any protocol carries. */
enum { MOST_PRIVATE_DATA = 512 };

#define PARAM(field) offsetof(struct rocecm_conn_param, field)

static const struct term {
    const char *name;
    enum { NUMBER, FLAG, SECONDS, BUS_ADDRESS } kind;
    size_t offset;
} TERMS[] = {
    {"stepTimeout", SECONDS, PARAM(step_timeout)},
    {"ackTimeout", SECONDS, PARAM(ack_timeout)},
    {"responseTimeout", SECONDS, PARAM(response_timeout)},
    {"timeout", SECONDS, PARAM(timeout)},
    {"qpn", NUMBER, PARAM(qpn)},
    {"steps", FLAG, PARAM(steps)},
    {"maxReadsOut", NUMBER, PARAM(max_reads_out)},
    {"maxReadsIn", NUMBER, PARAM(max_reads_in)},
    {"retryCount", NUMBER, PARAM(retry_count)},
    {"rnrRetryCount", NUMBER, PARAM(rnr_retry_count)},
    {"mtu", NUMBER, PARAM(mtu)},
    {"trafficClass", NUMBER, PARAM(traffic_class)},
    {"cmRetries", NUMBER, PARAM(cm_retries)},
    {"sendDepth", NUMBER, PARAM(send_depth)},
    {"receiveDepth", NUMBER, PARAM(receive_depth)},
    {"slotBytes", NUMBER, PARAM(slot_bytes)},
    {"protectionDomain", NUMBER, PARAM(protection_domain)},
    {"rnrTimer", NUMBER, PARAM(rnr_timer)},
    {"hardwareHandshake", FLAG, PARAM(hardware_handshake)},
    {"receiveQueue", BUS_ADDRESS, PARAM(receive_queue)},
    {"sendQueue", BUS_ADDRESS, PARAM(send_queue)},
    {"completionQueue", BUS_ADDRESS, PARAM(completion_queue)},
    {"receiveDoorbell", BUS_ADDRESS, PARAM(receive_doorbell)},
    {"completionDoorbell", BUS_ADDRESS, PARAM(completion_doorbell)},
};

/* Where the first release's struct ends. No program passes less. */
static const size_t FIRST_PARAM_SIZE = PARAM(completion_doorbell) + sizeof(uint64_t);

json_object *rocecm_internal_with(json_object *request, const char *name, json_object *value)
{
    unsigned literal = JSON_C_OBJECT_ADD_KEY_IS_NEW | JSON_C_OBJECT_KEY_IS_CONSTANT;

    if (request && value && !json_object_object_add_ex(request, name, value, literal))
        return request;
    json_object_put(value);
    json_object_put(request);
    return NULL;
}

static json_object *with_text(json_object *request, const char *name, const char *text)
{
    return text ? rocecm_internal_with(request, name, json_object_new_string(text)) : request;
}

static json_object *request_for(const char *op)
{
    return with_text(json_object_new_object(), "op", op);
}

static int check_data(struct rocecm_channel *channel, const void *data, size_t length)
{
    if (length > MOST_PRIVATE_DATA)
        return rocecm_internal_fail(channel, EINVAL, "private_data_len is more than any message carries");
    return length && !data ? rocecm_internal_fail(channel, EINVAL, "private_data is NULL, but has a length") : 0;
}

static json_object *with_data(json_object *request, const uint8_t *data, size_t length)
{
    char hex[2 * MOST_PRIVATE_DATA + 1];

    for (size_t i = 0; i < length; i++)
        snprintf(hex + 2 * i, 3, "%02x", data[i]);
    return with_text(request, "privateData", length ? hex : NULL);
}

static json_object *with_term(json_object *request, const struct term *term, const struct rocecm_conn_param *param)
{
    const void *field = (const char *)param + term->offset;
    json_object *value;

    if (term->kind == SECONDS) {
        double seconds = *(const double *)field;

        if (seconds == 0)
            return request;
        /* JSON has no infinity and no NaN. As a text it gets the daemon's refusal by name. */
        value = isfinite(seconds) ? json_object_new_double(seconds) : json_object_new_string("not finite");
    } else if (term->kind == BUS_ADDRESS) {
        uint64_t address = *(const uint64_t *)field;

        if (!address)
            return request;
        value = json_object_new_uint64(address == (uint64_t)ROCECM_ZERO ? 0 : address);
    } else {
        int32_t number = *(const int32_t *)field;

        if (!number)
            return request;
        number = number == ROCECM_ZERO ? 0 : number;
        value = term->kind == FLAG ? json_object_new_boolean(number != 0) : json_object_new_int(number);
    }
    return rocecm_internal_with(request, term->name, value);
}

/* A program may have been built against an earlier or a later header, so only param->size bytes exist. */
static int copy_param(struct rocecm_channel *channel, struct rocecm_conn_param *copy, const struct rocecm_conn_param *param)
{
    memset(copy, 0, sizeof *copy);
    if (!param)
        return 0;
    if (param->size < FIRST_PARAM_SIZE || param->reserved)
        return rocecm_internal_fail(channel, EINVAL, "start rocecm_conn_param from zeros, and set its size to its sizeof");
    for (size_t i = sizeof *copy; i < param->size; i++)
        if (((const char *)param)[i])
            return rocecm_internal_fail(channel, E2BIG, "rocecm_conn_param sets a field that needs a later librocecm");
    memcpy(copy, param, param->size < sizeof *copy ? param->size : sizeof *copy);
    return check_data(channel, copy->private_data, copy->private_data_len);
}

static json_object *with_param(json_object *request, const struct rocecm_conn_param *param)
{
    for (size_t i = 0; i < COUNT(TERMS); i++)
        request = with_term(request, &TERMS[i], param);
    return with_text(with_data(request, param->private_data, param->private_data_len), "from", param->from);
}

int rocecm_name(struct rocecm_channel *channel, const char *name)
{
    uint64_t adopted;

    return rocecm_internal_call(channel, with_text(request_for("name"), "name", name), "adopted", &adopted) ? -1 : (int)adopted;
}

int rocecm_listen(struct rocecm_channel *channel, const char *address, int backlog)
{
    json_object *request = with_text(request_for("listen"), "address", address);

    if (backlog)
        request = rocecm_internal_with(request, "backlog", json_object_new_int(backlog));
    return rocecm_internal_call(channel, request, NULL, NULL);
}

int rocecm_unlisten(struct rocecm_channel *channel, const char *address)
{
    return rocecm_internal_call(channel, with_text(request_for("unlisten"), "address", address), NULL, NULL);
}

int rocecm_connect(struct rocecm_channel *channel, const char *address, const struct rocecm_conn_param *param,
                   uint64_t *connection)
{
    struct rocecm_conn_param copy;

    if (copy_param(channel, &copy, param))
        return -1;
    json_object *request = with_param(with_text(request_for("connect"), "address", address), &copy);
    return rocecm_internal_call(channel, request, connection ? "connection" : NULL, connection);
}

int rocecm_accept(struct rocecm_channel *channel, uint64_t connection, const struct rocecm_conn_param *param)
{
    struct rocecm_conn_param copy;

    if (copy_param(channel, &copy, param))
        return -1;
    return rocecm_internal_post(channel, with_param(request_for("accept"), &copy), connection);
}

int rocecm_reject(struct rocecm_channel *channel, uint64_t connection, const void *private_data, size_t private_data_len)
{
    if (check_data(channel, private_data, private_data_len))
        return -1;
    return rocecm_internal_post(channel, with_data(request_for("reject"), private_data, private_data_len), connection);
}

int rocecm_prepared(struct rocecm_channel *channel, uint64_t connection, const char *error)
{
    return rocecm_internal_post(channel, with_text(request_for("prepared"), "error", error), connection);
}

int rocecm_stopped(struct rocecm_channel *channel, uint64_t connection, const char *error)
{
    return rocecm_internal_post(channel, with_text(request_for("stopped"), "error", error), connection);
}

int rocecm_disconnect(struct rocecm_channel *channel, uint64_t connection)
{
    return rocecm_internal_post(channel, request_for("disconnect"), connection);
}
