package io.rocecm.host;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.zip.CRC32C;

/**
 * Jazzer's target: a daemon refuses any journal with a reason, or starts on it and serves. Each
 * record's checksum is put right first, or no change would get past it.
 */
public final class JournalFuzzer {
    private static final Path JOURNAL = Path.of("fuzz.journal");
    private static final int FIRST_RECORD = "rocecm journal 1\n".length();

    private JournalFuzzer() {}

    /** Seeds the corpus with what a daemon on each device leaves behind. */
    public static void fuzzerInitialize() throws IOException {
        // Jazzer 0.30 throws a NullPointerException when Netty's queues use Unsafe.
        System.setProperty("io.netty.noUnsafe", "true");
        for (DeviceChoice.Builtin device : List.of(DeviceChoice.Builtin.NONE, DeviceChoice.Builtin.MODEL)) {
            for (String dialogue : List.of(DaemonFuzzer.SERVER, DaemonFuzzer.CLIENT)) {
                Files.deleteIfExists(JOURNAL);
                try (SimulatedDaemon daemon = new SimulatedDaemon(Fuzzing.SOCKET, device, JOURNAL)) {
                    DaemonFuzzer.play(dialogue, daemon);
                }
                Fuzzing.seed(Files.readAllBytes(JOURNAL));
            }
        }
    }

    public static void fuzzerTestOneInput(byte[] input) {
        byte[] journal = withRightChecksums(input);
        boolean ernic = new String(journal, StandardCharsets.ISO_8859_1).contains("ERNIC");
        Fuzzing.withoutFaults(() -> {
            Files.write(JOURNAL, journal);
            SimulatedDaemon daemon;
            try {
                daemon = new SimulatedDaemon(
                        Fuzzing.SOCKET, ernic ? DeviceChoice.Builtin.MODEL : DeviceChoice.Builtin.NONE, JOURNAL);
            } catch (IOException refusal) {
                if (refusal.getMessage() == null) {
                    throw new AssertionError("a refusal has no reason", refusal);
                }
                return;
            }
            try (daemon) {
                DaemonFuzzer.play(DaemonFuzzer.SERVER, daemon);
                daemon.leave();
                daemon.loop.runFor(Duration.ofHours(1));
            }
        });
    }

    private static byte[] withRightChecksums(byte[] input) {
        ByteBuffer journal = ByteBuffer.wrap(input.clone());
        int start = FIRST_RECORD;
        while (start + Short.BYTES <= input.length) {
            int covered = Short.BYTES + Short.toUnsignedInt(journal.getShort(start));
            if (start + covered + Integer.BYTES <= input.length) {
                CRC32C checksum = new CRC32C();
                checksum.update(input, start, covered);
                journal.putInt(start + covered, (int) checksum.getValue());
            }
            start += covered + Integer.BYTES;
        }
        return journal.array();
    }
}
