package io.rocecm.capture.file;

import io.rocecm.capture.packet.Frames;
import io.rocecm.codec.frame.Bth;
import io.rocecm.codec.frame.Opcode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;

/** Jazzer's target: {@link HexFuzzer}'s rule, for simulators' logs and bus beats. The first byte gives the width of the bus. */
public final class LogFuzzer {
    private static final int WIDTHS = 128;

    private LogFuzzer() {}

    /** Seeds the corpus with a short frame behind each simulator's prefix, whole and in beats. */
    public static void fuzzerInitialize() throws IOException {
        Path corpus = Files.createDirectories(Path.of("corpus"));
        byte[] frame = Frames.between(Frames.CLIENT, Frames.SERVER)
                .bth(Bth.builder().opcode(Opcode.RC_SEND_ONLY).destinationQp(17).build())
                .build()
                .toBytes();
        int seeds = 0;
        for (String prefix : LogsAndCompressionTest.prefixes()) {
            for (int width : new int[] {1, 4, 8, 64}) {
                String text = width == 1
                        ? prefix + HexFormat.of().formatHex(frame) + "\n"
                        : LogsAndCompressionTest.beatsOf(frame, width, prefix);
                Files.writeString(corpus.resolve("seed" + seeds++), (char) (width - 1) + text + "reset done\n" + text);
            }
        }
    }

    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        if (input.length > 0) {
            HexFuzzer.read(Frames.from(input, 1), 1 + Math.floorMod(input[0], WIDTHS));
        }
    }
}
