package io.rocecm.iwarp.codec;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** Collects one unit of a stream from pieces. It grows with what has arrived, not with what a length promises. */
final class Gatherer {
    private static final byte[] NOTHING = {};

    private byte[] bytes = NOTHING;
    private int size;

    /** Takes input until it holds {@code wanted} bytes, and says whether it does. */
    boolean fill(ByteBuffer input, int wanted) {
        int count = Math.min(wanted - size, input.remaining());
        if (count > 0) {
            if (size + count > bytes.length) {
                bytes = Arrays.copyOf(bytes, Math.min(wanted, 2 * (size + count)));
            }
            input.get(bytes, size, count);
            size += count;
        }
        return size >= wanted;
    }

    int size() {
        return size;
    }

    ByteBuffer view() {
        return ByteBuffer.wrap(bytes, 0, size);
    }

    /** Hands over what it holds, and starts again. */
    ByteBuffer take() {
        ByteBuffer taken = view();
        bytes = NOTHING;
        size = 0;
        return taken;
    }
}
