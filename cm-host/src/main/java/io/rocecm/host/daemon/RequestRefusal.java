package io.rocecm.host.daemon;

import io.rocecm.host.json.Fields;
import io.rocecm.host.json.Json;
import io.rocecm.host.json.JsonObject;

/** Why a request is not carried out. It has then changed nothing. */
final class RequestRefusal extends RuntimeException implements JsonObject {
    private static final long serialVersionUID = 1;
    /** A text may quote the request, which may be long. */
    private static final int LONGEST_TEXT = 400;

    enum Code {
        BAD_JSON,
        BAD_REQUEST,
        UNKNOWN_OP,
        UNKNOWN_CONNECTION,
        UNKNOWN_LISTENER,
        WRONG_STATE,
        ADDRESS_UNAVAILABLE,
        NAME_TAKEN,
        FORBIDDEN,
        TOO_MANY,
        LINE_TOO_LONG
    }

    private final Code code;
    private final String text;

    RequestRefusal(Code code, String text) {
        super(text, null, false, false);
        this.code = code;
        this.text = shortened(text);
    }

    static String shortened(String text) {
        return text.length() > LONGEST_TEXT ? text.substring(0, LONGEST_TEXT) + "..." : text;
    }

    @Override
    public void writeTo(Fields fields) {
        fields.with("ok", false).with("error", Json.word(code)).with("text", text);
    }
}
