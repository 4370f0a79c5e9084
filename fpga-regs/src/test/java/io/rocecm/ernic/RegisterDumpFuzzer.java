package io.rocecm.ernic;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Jazzer's target: any saved dump is refused in one line, or is read and diagnosed. Its length chooses the generation. */
public final class RegisterDumpFuzzer {
    private RegisterDumpFuzzer() {}

    /** Seeds the corpus with each notation. */
    public static void fuzzerInitialize() throws IOException {
        Path corpus = Files.createDirectories(Path.of("corpus"));
        for (String text : RegisterDumpTest.notations()) {
            Files.writeString(corpus.resolve("seed" + text.hashCode()), text);
        }
    }

    public static void fuzzerTestOneInput(byte[] input) {
        Generation generation = Generation.values()[input.length % Generation.values().length];
        try {
            RegisterDump dump = RegisterDump.reader(generation).qpns(1, 8).read(new ByteArrayInputStream(input));
            dump.sections().forEach(section -> print(section.toString()));
            dump.findings().forEach(finding -> print(finding.message()));
        } catch (IOException e) {
            print(e.getMessage());
        }
    }

    private static void print(String line) {
        if (line.chars().anyMatch(Character::isISOControl)) {
            throw new AssertionError("a control character in: " + line);
        }
    }
}
