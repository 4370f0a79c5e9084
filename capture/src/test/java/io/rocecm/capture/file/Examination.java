package io.rocecm.capture.file;

import io.rocecm.capture.analysis.Analysis;
import io.rocecm.capture.analysis.Analyzer;
import io.rocecm.capture.analysis.report.HtmlReport;
import io.rocecm.capture.analysis.report.TextReport;
import io.rocecm.capture.decode.Decoder;

/** Takes a fuzzer's frames through the decoder, the analyzer and its reports, and checks what they print. */
final class Examination {
    private final Decoder decoder = new Decoder();
    private final TextReport text = new TextReport();
    private final HtmlReport html = new HtmlReport("fuzz");
    private final Analyzer analyzer = new Analyzer()
            .withSteps()
            .onConnection(text)
            .onConnection(html)
            .onFlow(text::addFlow)
            .onFlow(html::addFlow);

    void add(CapturedFrame frame) {
        analyzer.accept(frame);
        decoder.decode(frame).ifPresent(decoded -> {
            print(decoded.line());
            decoded.fieldLines().forEach(Examination::print);
        });
    }

    void finish() {
        Analysis analysis = analyzer.finish();
        text.lines(analysis, analyzer.traffic()).forEach(Examination::print);
        int ownScripts = analyzer.traffic().flows() > 0 ? 1 : 0;
        if (html.page(analysis, analyzer.traffic()).split("<script", -1).length - 1 != ownScripts) {
            throw new AssertionError("the page has a script that is not its own");
        }
    }

    static void print(String line) {
        if (line.chars().anyMatch(Character::isISOControl)) {
            throw new AssertionError("a control character in: " + line);
        }
    }
}
