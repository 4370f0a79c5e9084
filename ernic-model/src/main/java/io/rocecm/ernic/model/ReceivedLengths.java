package io.rocecm.ernic.model;

import java.util.OptionalInt;

/** The lengths of a queue pair's latest SENDs: all that its ring can hold, and as many again that have left it. */
final class ReceivedLengths {
    private final int[] lengths;
    private long count;

    ReceivedLengths(int ringDepth) {
        lengths = new int[2 * Math.max(1, ringDepth)];
    }

    void add(int length) {
        lengths[(int) (count++ % lengths.length)] = length;
    }

    OptionalInt of(long number) {
        boolean known = number >= Math.max(0, count - lengths.length) && number < count;
        return known ? OptionalInt.of(lengths[(int) (number % lengths.length)]) : OptionalInt.empty();
    }
}
