package io.rocecm.tools.testkit;

import io.rocecm.testkit.conform.Result;
import io.rocecm.testkit.conform.Scenario;
import io.rocecm.testkit.conform.Verdict;
import io.rocecm.tools.cli.Usage;
import io.rocecm.tools.output.OutputFiles;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How many generated tests {@code conform} runs, and where it keeps those that fail. */
final class GenerateOptions {
    private static final int MOST = 100_000;

    @Option(
            names = "--generate",
            paramLabel = "N",
            description = "Run N generated tests in place of the built-in ones.")
    @Nullable
    Integer count;

    @Option(names = "--save", paramLabel = "DIR", description = "Save each distinct failure, shrunk, as a scenario.")
    private @Nullable Path folder;

    void check(boolean listen, boolean scenariosNamed) {
        Usage.refuseIf(count == null && folder != null, "--save needs --generate");
        Usage.refuseIf(count != null && (count < 1 || count > MOST), "--generate takes 1 to " + MOST + " tests");
        Usage.refuseIf(count != null && listen, "--generate tests a listener, so leave out --listen");
        Usage.refuseIf(count != null && scenariosNamed, "--generate makes its own scenarios, so name none");
        Usage.refuseIf(
                folder != null && Files.isRegularFile(folder), folder + " is a file, and --save needs a directory");
    }

    /** Finds a bad path before the run. */
    void prepare() throws IOException {
        if (folder != null) {
            Files.createDirectories(folder);
        }
    }

    /** A file of the same name that differs is kept, and the new one gets a number. */
    void keep(Result result) throws IOException {
        if (folder == null || result.verdict() != Verdict.FAILED) {
            return;
        }
        Scenario scenario = result.scenario();
        Path file = folder.resolve(scenario.source());
        for (int copy = 2; differs(file, scenario); copy++) {
            file = folder.resolve(scenario.name() + "-" + copy + Scenario.EXTENSION);
        }
        OutputFiles.write(file, scenario.text());
    }

    static boolean differs(Path file, Scenario scenario) throws IOException {
        return Files.exists(file)
                && !Arrays.equals(Files.readAllBytes(file), scenario.text().getBytes(StandardCharsets.UTF_8));
    }
}
