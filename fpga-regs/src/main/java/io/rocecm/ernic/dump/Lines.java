package io.rocecm.ernic.dump;

import java.io.IOException;
import java.io.Reader;
import org.jspecify.annotations.Nullable;

/** A text's lines, one at a time. One that is too long to hold registers is cut, so that it takes no memory. */
final class Lines {
    static final int LONGEST = 4096;

    private final Reader in;
    private final char[] buffer = new char[8192];
    private int at;
    private int filled;
    private boolean afterReturn;

    Lines(Reader in) {
        this.in = in;
    }

    /** Null at the end. A line that was cut has one character more than {@link #LONGEST}. */
    @Nullable
    String next() throws IOException {
        StringBuilder line = new StringBuilder();
        while (hasMore()) {
            char next = buffer[at++];
            boolean secondHalf = afterReturn && next == '\n';
            afterReturn = next == '\r';
            if (secondHalf) {
                continue;
            }
            if (next == '\r' || next == '\n') {
                return line.toString();
            }
            if (line.length() <= LONGEST) {
                line.append(next);
            }
        }
        return line.isEmpty() ? null : line.toString();
    }

    private boolean hasMore() throws IOException {
        if (at == filled) {
            at = 0;
            filled = Math.max(0, in.read(buffer));
        }
        return filled > 0;
    }
}
