package io.rocecm.capture.analysis.track;

import io.rocecm.capture.analysis.Finding;
import java.util.Arrays;
import java.util.List;

/** The lowest few of the numbers that are added, in order and without repeats. */
final class Lowest {
    private long[] values = new long[5];
    private int size;

    void add(long value) {
        int at = size;
        while (at > 0 && values[at - 1] > value) {
            at--;
        }
        if (at == Finding.MAX_LISTED || (at > 0 && values[at - 1] == value)) {
            return;
        }
        size = Math.min(size + 1, Finding.MAX_LISTED);
        if (size > values.length) {
            values = Arrays.copyOf(values, Finding.MAX_LISTED);
        }
        System.arraycopy(values, at, values, at + 1, size - 1 - at);
        values[at] = value;
    }

    List<Long> toList() {
        Long[] boxed = new Long[size];
        Arrays.setAll(boxed, i -> values[i]);
        return List.of(boxed);
    }
}
