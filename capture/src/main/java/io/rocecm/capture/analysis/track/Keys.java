package io.rocecm.capture.analysis.track;

/** Folds values into 64-bit keys. Tables hold only the key: among a million entries, two collide once in 30 million. */
public final class Keys {
    private Keys() {}

    public static long of(long first, long second) {
        return scramble(first * 0xD1342543DE82EF95L + second);
    }

    public static long of(long first, long second, long third) {
        return of(of(first, second), third);
    }

    private static long scramble(long value) {
        long mixed = (value ^ (value >>> 32) ^ 0x5851F42D4C957F2DL) * 0x9E3779B97F4A7C15L;
        mixed = (mixed ^ (mixed >>> 29)) * 0xBF58476D1CE4E5B9L;
        return mixed ^ (mixed >>> 32);
    }
}
