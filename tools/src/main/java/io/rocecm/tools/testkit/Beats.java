package io.rocecm.tools.testkit;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/** Cuts frames into the beats of an AXI-Stream bus whose {@code tdata} has this many bits. */
record Beats(int bits) {
    private static final int WIDEST = 8192;

    Beats {
        if (bits < Byte.SIZE || bits > WIDEST || bits % Byte.SIZE != 0) {
            throw new IllegalArgumentException(
                    "--beats is " + bits + ", but must be a multiple of 8 bits, from 8 to " + WIDEST);
        }
    }

    /** Each is {@code {tlast, tkeep, tdata}} in hex, with the frame's earliest byte lowest, and unused bytes zero. */
    List<String> words(byte[] frame) {
        int lanes = bits / Byte.SIZE;
        List<String> words = new ArrayList<>();
        for (int start = 0; start < frame.length; start += lanes) {
            int kept = Math.min(lanes, frame.length - start);
            byte[] data = new byte[lanes];
            for (int lane = 0; lane < kept; lane++) {
                data[lanes - 1 - lane] = frame[start + lane];
            }
            BigInteger keep = BigInteger.ONE.shiftLeft(kept).subtract(BigInteger.ONE);
            String flags = (start + kept == frame.length ? keep.setBit(lanes) : keep).toString(16);
            int digits = lanes / 4 + 1;
            words.add("0".repeat(digits - flags.length()) + flags + "_"
                    + HexFormat.of().formatHex(data));
        }
        return words;
    }
}
