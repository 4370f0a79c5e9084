package io.rocecm.codec;

import java.util.Optional;

/** A path MTU: the most payload that one packet carries. */
public enum Mtu {
    MTU_256(1),
    MTU_512(2),
    MTU_1024(3),
    MTU_2048(4),
    MTU_4096(5);

    /** The room that Linux leaves for headers and the ICRC. Leaving the same makes both ends of a link agree. */
    private static final int HEADER_ROOM = 96;

    private static final Mtu[] ALL = values();

    private final int code;

    Mtu(int code) {
        this.code = code;
    }

    /** The MTU of 256, 512, 1024, 2048 or 4096 bytes; any other size is an {@link IllegalArgumentException}. */
    public static Mtu ofBytes(int bytes) {
        for (Mtu mtu : ALL) {
            if (mtu.bytes() == bytes) {
                return mtu;
            }
        }
        throw new IllegalArgumentException("a path MTU must be 256, 512, 1024, 2048 or 4096, not " + bytes);
    }

    /** The MTU that a REQ's code stands for, or nothing for a reserved code. */
    public static Optional<Mtu> ofCode(int code) {
        return code >= 1 && code <= ALL.length ? Optional.of(ALL[code - 1]) : Optional.empty();
    }

    /** The largest MTU whose packets fit an interface, so 1500 gives 1024. Below 352 none fits, which is refused. */
    public static Mtu largestWithin(int interfaceMtu) {
        for (int i = ALL.length - 1; i >= 0; i--) {
            if (ALL[i].bytes() + HEADER_ROOM <= interfaceMtu) {
                return ALL[i];
            }
        }
        throw new IllegalArgumentException(
                "RoCE needs an interface MTU of at least " + (MTU_256.bytes() + HEADER_ROOM) + ", not " + interfaceMtu);
    }

    public int bytes() {
        return 128 << code;
    }

    /** The code in a REQ: 1 for 256 bytes, up to 5 for 4096. */
    public int code() {
        return code;
    }
}
