package io.rocecm.testkit.conform;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Jazzer's target: any text is refused with its line, or is a scenario that runs without throwing, against our CM and a toy data path. */
public final class ScenarioFuzzer {
    private ScenarioFuzzer() {}

    /** Seeds the corpus with the scenarios that we ship, and the samples of both versions. */
    public static void fuzzerInitialize() throws IOException {
        Path corpus = Files.createDirectories(Path.of("corpus"));
        for (String folder : List.of("test-vectors/src/main/resources", "testdata/formats")) {
            try (Stream<Path> files = Files.walk(Path.of(System.getProperty("rocecm.root"), folder))) {
                for (Path file : files.filter(each -> each.toString().endsWith(Scenario.EXTENSION))
                        .toList()) {
                    Files.write(corpus.resolve("seed" + file.hashCode()), Files.readAllBytes(file));
                }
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
        ToyNic.Role role = ToyNic.Role.values()[input.length % ToyNic.Role.values().length];
        FaultBench bench = scenario.peer() == Scenario.Peer.CLIENT
                ? new FaultBench(FaultBench.Application.CONNECTS)
                : new ToyNic(text.contains("rping") ? ToyNic.Role.RPING : role, true).bench;
        try (Conformance tester = bench.tester) {
            tester.run(scenario);
        } catch (RunAbortedException e) {
            throw new AssertionError("our stack is always there", e);
        }
    }
}
