package io.rocecm.tools.capture;

import io.rocecm.capture.analysis.Analysis;
import io.rocecm.capture.analysis.Analyzer;
import io.rocecm.capture.analysis.Severity;
import io.rocecm.capture.analysis.report.HtmlReport;
import io.rocecm.capture.analysis.report.TextReport;
import io.rocecm.capture.file.CaptureReader;
import io.rocecm.tools.cli.CommandContext;
import io.rocecm.tools.cli.Exit;
import io.rocecm.tools.output.Console;
import io.rocecm.tools.output.JsonLine;
import io.rocecm.tools.output.OutputFiles;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

/** {@code rocecm analyze}. */
@Command(name = "analyze", description = "Explain the connections and flows in a capture, and what went wrong.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class AnalyzeCommand implements Callable<Integer> {
    private static final Path STANDARD_INPUT = Path.of("/dev/stdin");

    @ParentCommand
    private CommandContext rocecm;

    @Mixin
    private CaptureFiles files;

    @Option(names = "--summary", description = "Leave out the connections and flows: only findings and totals.")
    private boolean summary;

    @Option(names = "--check", description = "Exit with status 1 if there is an error finding.")
    private boolean check;

    @Option(names = "--json", description = "Print JSON Lines, with every connection as it ends.")
    private boolean json;

    @Option(
            names = "--html",
            paramLabel = "FILE",
            description = "Also write a page with charts of the flows and a diagram of each connection.")
    private @Nullable Path page;

    @Override
    public Integer call() throws IOException {
        Console console = rocecm.console;
        TextReport text = new TextReport();
        HtmlReport html = new HtmlReport(files.name());
        Analyzer analyzer = new Analyzer();
        if (page != null) {
            checkPage(page);
            analyzer.withSteps().onConnection(html).onFlow(html::addFlow);
        }
        Analysis analysis;
        try (InputWatch input = new InputWatch(files, rocecm, analyzer::reportEnded)) {
            listen(analyzer, text, line -> print(line, input));
            analysis = analyze(analyzer, input);
            input.hideProgress();
            if (input.wasStopped() && !console.isClosed()) {
                console.warn("interrupted after frame " + analysis.frames() + "; the report goes that far");
            }
        }
        if (json) {
            analysis.findings().forEach(finding -> console.line(AnalysisJson.of(finding)));
            console.line(AnalysisJson.of(analysis, analyzer.traffic()));
        } else {
            text.lines(analysis, analyzer.traffic()).forEach(console::line);
        }
        if (page != null) {
            OutputFiles.write(page, html.page(analysis, analyzer.traffic()));
        }
        return check && analysis.count(Severity.ERROR) > 0 ? Exit.FAILED : Exit.DONE;
    }

    private void listen(Analyzer analyzer, TextReport text, Consumer<JsonLine> lines) {
        if (summary) {
            return;
        }
        if (json) {
            analyzer.onConnection(connection -> lines.accept(AnalysisJson.of(connection)))
                    .onFlow(flow -> lines.accept(AnalysisJson.of(flow)));
        } else {
            analyzer.onConnection(text).onFlow(text::addFlow);
        }
    }

    private Analysis analyze(Analyzer analyzer, InputWatch input) throws IOException {
        try (CaptureReader reader = files.open(input::watch)) {
            return analyzer.analyze(reader);
        } catch (InterruptedIOException e) {
            return analyzer.finish();
        } catch (IOException e) {
            throw files.areSeveral() ? e : CaptureInput.named(files.name(), e);
        }
    }

    private void print(JsonLine line, InputWatch input) {
        input.hideProgress();
        rocecm.console.line(line);
        // With nobody reading, only the page and the exit status are left to work for.
        if (page == null && !check && rocecm.console.isClosed()) {
            input.stop();
        }
    }

    /** Refuses now what would otherwise fail, or destroy a capture, after a long run. */
    private void checkPage(Path target) throws IOException {
        for (String file : files.names) {
            Path source = file.equals("-") ? STANDARD_INPUT : Path.of(file);
            if (Files.exists(target) && Files.exists(source) && Files.isSameFile(target, source)) {
                throw new IllegalArgumentException("--html " + target + " would overwrite the capture");
            }
        }
        if (Files.isRegularFile(target) && isCapture(target)) {
            throw new IllegalArgumentException("--html " + target + " would overwrite a capture");
        }
        Path directory = target.toAbsolutePath().getParent();
        if (Files.isDirectory(target) || directory == null || !Files.isDirectory(directory)) {
            throw new IllegalArgumentException("--html " + target + " must name a file in a directory that exists");
        }
        if (!Files.isWritable(Files.exists(target) ? target : directory)) {
            throw new IllegalArgumentException("--html " + target + " cannot be written: permission denied");
        }
    }

    /** Catches swapped arguments, and a capture that is being piped in. */
    private static boolean isCapture(Path target) {
        try (CaptureReader reader = CaptureReader.open(target)) {
            return reader.next();
        } catch (IOException e) {
            return false;
        }
    }
}
