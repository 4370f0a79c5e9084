package io.rocecm.ernic;

import static io.rocecm.ernic.RegisterDumpTest.entries;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Jazzer's target: any saved dump is refused in one line, or is read and diagnosed, and what is printed of it reads back
 * the same. An input's first byte chooses the options.
 */
public final class RegisterDumpFuzzer {
    private static final int V4 = 1;
    private static final int V1 = 2;
    /** With the global registers at the start, an image is small enough to be fuzzed. */
    private static final int GLOBALS_FIRST = 4;

    private static final int ORIGIN = 8;
    private static final int FEW_QUEUE_PAIRS = 16;
    private static final int MEMORY_ADDRESS = 0x1000;
    private static final DmaMemory MEMORY = DmaMemory.inMemory(0x1000, MEMORY_ADDRESS);

    private RegisterDumpFuzzer() {}

    /** Seeds the corpus with each notation, each finding, our own output, an image and the error queues. */
    public static void fuzzerInitialize() throws IOException {
        IntStream.range(0, MEMORY.size() / Integer.BYTES)
                .forEach(word -> MEMORY.writeWord(MEMORY_ADDRESS + 4L * word, 2 << 16 | word));
        for (String text : RegisterDumpTest.notations()) {
            seed(0, text.getBytes(UTF_8));
        }
        for (String[] fault : RegisterDumpTest.faults()) {
            seed(0, fault[0].getBytes(UTF_8));
        }
        seed(V1, "0x20300 0x2023d\r\n".getBytes(UTF_16));
        seed(V4, "a0100044: 00000008\na0180100: 0002023d ffff4000".getBytes(UTF_8));
        seed(ORIGIN | FEW_QUEUE_PAIRS, "reg 0x60114 = 0x642304\nreg 0x60440 = 0x321".getBytes(UTF_8));
        seed(0, "20060: 00001000 00000000 00100040 00000009".getBytes(UTF_8));
        seed(0, "20088: 00001000 00000000 00000040 00000002\n20388: 00000001".getBytes(UTF_8));

        RegisterWindow device = RegisterDumpTest.connected().window;
        seed(0, printed(entries(RegisterDump.reader(Generation.V3).qpns(2, 2).read(device))));
        ByteBuffer image = ByteBuffer.allocate(0x400).order(ByteOrder.LITTLE_ENDIAN);
        while (image.hasRemaining()) {
            image.putInt(device.read(0x2_0000 + image.position()));
        }
        seed(GLOBALS_FIRST, image.array());
    }

    private static void seed(int options, byte[] dump) throws IOException {
        byte[] input = ByteBuffer.allocate(1 + dump.length)
                .put((byte) options)
                .put(dump)
                .array();
        Files.write(Files.createDirectories(Path.of("corpus")).resolve("seed" + Arrays.hashCode(input)), input);
    }

    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        if (input.length == 0) {
            return;
        }
        RegisterDump.Reader reader = reader(input[0]);
        RegisterDump dump;
        try {
            dump = reader.read(new ByteArrayInputStream(input, 1, input.length - 1));
        } catch (IOException e) {
            requireOneLine(e.getMessage());
            return;
        }
        dump.sections().forEach(section -> requireOneLine(section.title()));
        dump.findings().forEach(finding -> requireOneLine(finding.message()));
        List<RegisterDump.Entry> entries = entries(dump);
        if (entries.stream().anyMatch(entry -> entry.region().isEmpty())
                && !entries(reader.read(new ByteArrayInputStream(printed(entries))))
                        .equals(entries)) {
            throw new AssertionError("our own output reads back differently: " + entries);
        }
    }

    private static RegisterDump.Reader reader(int options) {
        Generation early = (options & V1) == 0 ? Generation.V3 : Generation.V1;
        RegisterDump.Reader reader =
                RegisterDump.reader((options & V4) == 0 ? early : Generation.V4).dma(MEMORY);
        if ((options & GLOBALS_FIRST) != 0) {
            reader.globalBase(0);
        }
        if ((options & ORIGIN) != 0) {
            reader.origin(0x4_0000);
        }
        return (options & FEW_QUEUE_PAIRS) == 0 ? reader : reader.qpns(1, 31);
    }

    private static byte[] printed(List<RegisterDump.Entry> entries) {
        return entries.stream()
                .map(Object::toString)
                .collect(Collectors.joining("\n"))
                .getBytes(UTF_8);
    }

    private static void requireOneLine(String line) {
        if (line.chars().anyMatch(Character::isISOControl)) {
            throw new AssertionError("a control character in: " + line);
        }
    }
}
