package io.rocecm.testkit.conform;

import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The bytes of a message, as a step describes them. */
sealed interface Payload {
    /** In the result of {@link #bytes}, one that may have any value. */
    int ANY = -1;

    /**
     * Each byte as 0 to 255, or {@link #ANY}.
     *
     * @param position where the first lies in its region or message
     */
    int[] bytes(int length, long position, DataChannel channel) throws Setback;

    /** {@code data=0xcafe}, and zeros after that. */
    record Written(String hex) implements Payload {
        int length() {
            return hex.length() / 2;
        }

        @Override
        public int[] bytes(int length, long position, DataChannel channel) {
            return IntStream.range(0, length)
                    .map(i -> i < length() ? HexFormat.fromHexDigits(hex, 2 * i, 2 * i + 2) : 0)
                    .toArray();
        }
    }

    /** So many bytes of one pattern, or without a length all the rest. */
    record Run(int pattern, @Nullable Amount length) {}

    /** {@code fill=1:64,any:64,2}. */
    record Filled(List<Run> runs) implements Payload {
        static final Filled FIRST_PATTERN = new Filled(List.of(new Run(1, null)));

        @Override
        public int[] bytes(int length, long position, DataChannel channel) throws Setback {
            int[] bytes = new int[length];
            int at = 0;
            for (Run run : runs) {
                long end = run.length == null ? length : Math.min(length, at + run.length.in(channel));
                for (; at < end; at++) {
                    bytes[at] = run.pattern <= 0 ? run.pattern : patterned(run.pattern, position + at, channel.salt());
                }
            }
            return bytes;
        }

        /** Never 0, which would end a text; two patterns differ in every byte; and an earlier run's do not fit. */
        private static int patterned(int pattern, long position, long salt) {
            return 1 + (new SplittableRandom(salt + position).nextInt(255) + pattern) % 255;
        }
    }
}
