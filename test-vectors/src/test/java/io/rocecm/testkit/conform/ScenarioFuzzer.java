package io.rocecm.testkit.conform;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Jazzer's target: any text is refused with its line, or is a scenario that runs against our stack without throwing. */
public final class ScenarioFuzzer {
    private ScenarioFuzzer() {}

    /** Seeds the corpus with the scenarios that we ship. */
    public static void fuzzerInitialize() throws IOException {
        Path corpus = Files.createDirectories(Path.of("corpus"));
        Path shipped =
                Path.of(System.getProperty("rocecm.root"), "test-vectors/src/main/resources/io/rocecm/testkit/conform");
        try (DirectoryStream<Path> files = Files.newDirectoryStream(shipped, "*.scenario")) {
            for (Path file : files) {
                Files.write(corpus.resolve(file.getFileName()), Files.readAllBytes(file));
            }
        }
    }

    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        String text = new String(input, StandardCharsets.UTF_8);
        Scenario scenario;
        try {
            scenario = Scenario.parse("fuzz", text);
        } catch (ScenarioFormatException e) {
            if (e.line() < 1 || e.line() > Math.max(text.lines().count(), 1)) {
                throw new AssertionError("the error names no line of the text", e);
            }
            return;
        }
        boolean client = scenario.peer() == Scenario.Peer.CLIENT;
        Bench bench = new Bench(client ? Bench.Application.CONNECTS : Bench.Application.ACCEPTS);
        try (Conformance tester = bench.tester) {
            tester.run(scenario);
        } catch (RunAbortedException e) {
            throw new AssertionError("our stack is always there", e);
        }
    }
}
