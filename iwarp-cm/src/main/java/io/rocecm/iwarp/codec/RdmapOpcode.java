package io.rocecm.iwarp.codec;

import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/** The RDMAP messages of RFC 5040 and, from 8 up, of RFC 7306. Later releases may add more. */
public enum RdmapOpcode {
    WRITE(0, "Write", -1),
    READ_REQUEST(1, "Read Request", 1),
    READ_RESPONSE(2, "Read Response", -1),
    SEND(3, "Send", 0),
    SEND_INVALIDATE(4, "Send with Invalidate", 0),
    SEND_SOLICITED(5, "Send with Solicited Event", 0),
    SEND_SOLICITED_INVALIDATE(6, "Send with Solicited Event and Invalidate", 0),
    TERMINATE(7, "Terminate", 2),
    IMMEDIATE(8, "Immediate Data", 0),
    IMMEDIATE_SOLICITED(9, "Immediate Data with Solicited Event", 0),
    ATOMIC_REQUEST(10, "Atomic Request", 1),
    ATOMIC_RESPONSE(11, "Atomic Response", 3);

    static final int QUEUES = 4;
    private static final List<RdmapOpcode> BY_CODE = List.of(values());

    private final int code;
    private final String title;
    private final int queue;

    RdmapOpcode(int code, String title, int queue) {
        this.code = code;
        this.title = title;
        this.queue = queue;
    }

    public static Optional<RdmapOpcode> of(int code) {
        return code >= 0 && code < BY_CODE.size() ? Optional.of(BY_CODE.get(code)) : Optional.empty();
    }

    public int code() {
        return code;
    }

    /** The DDP queue that it travels on; none if it is tagged. */
    public OptionalInt queue() {
        return queue < 0 ? OptionalInt.empty() : OptionalInt.of(queue);
    }

    @Override
    public String toString() {
        return title;
    }
}
