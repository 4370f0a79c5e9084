package io.rocecm.tools.testkit;

import io.rocecm.testkit.conform.PeerFinding;
import io.rocecm.testkit.conform.Result;
import io.rocecm.testkit.conform.Scenario;
import io.rocecm.testkit.conform.Verdict;
import io.rocecm.tools.output.Console;
import io.rocecm.tools.output.OutputFiles;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;

/** A conformance run in the XML that CI servers read. It has no warnings, so unmet advice passes with its details as output. */
final class JunitXml {
    private final XMLStreamWriter xml;
    private final String suite;

    private JunitXml(XMLStreamWriter xml, String suite) {
        this.xml = xml;
        this.suite = suite;
    }

    static void write(Path file, String suite, ConformRun run) throws IOException {
        StringWriter out = new StringWriter();
        try {
            XMLStreamWriter xml = XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(out);
            new JunitXml(xml, suite).write(run);
            xml.close();
        } catch (XMLStreamException e) {
            throw new IOException(file + ": " + e.getMessage(), e);
        }
        OutputFiles.write(file, out.toString());
    }

    private void write(ConformRun run) throws XMLStreamException {
        int errors = run.abort().isPresent() ? 1 : 0;
        xml.writeStartDocument("UTF-8", "1.0");
        start("testsuite", "name", suite);
        attribute("tests", run.results().size() + run.notRun().size() + errors);
        attribute("failures", run.count(Verdict.FAILED));
        attribute("errors", errors);
        attribute("skipped", run.count(Verdict.SKIPPED));
        attribute(
                "time",
                ConformReport.seconds(run.results().stream().map(Result::time).reduce(Duration.ZERO, Duration::plus)));
        for (Result result : run.results()) {
            write(result, run.findings());
        }
        if (run.abort().isPresent()) {
            withoutResult("run", "error", run.abort().get());
        }
        for (Scenario scenario : run.notRun()) {
            withoutResult(scenario.name(), "skipped", "the run was cut short");
        }
        xml.writeCharacters("\n");
        xml.writeEndDocument();
    }

    private void write(Result result, List<PeerFinding> findings) throws XMLStreamException {
        startCase(result.scenario().name(), result.time());
        switch (result.verdict()) {
            case PASSED -> {}
            case SKIPPED -> {
                start("skipped", "message", result.message());
                xml.writeEndElement();
            }
            case FAILED -> {
                start("failure", "message", result.message());
                endWithDetails(result, findings);
            }
            case WARNED -> {
                xml.writeStartElement("system-out");
                endWithDetails(result, findings);
            }
        }
        xml.writeEndElement();
    }

    private void withoutResult(String name, String element, String message) throws XMLStreamException {
        startCase(name, Duration.ZERO);
        start(element, "message", message);
        xml.writeEndElement();
        xml.writeEndElement();
    }

    private void startCase(String name, Duration time) throws XMLStreamException {
        start("testcase", "name", name);
        attribute("classname", suite);
        attribute("time", ConformReport.seconds(time));
    }

    private void start(String element, String attribute, String value) throws XMLStreamException {
        xml.writeCharacters("\n");
        xml.writeStartElement(element);
        attribute(attribute, value);
    }

    private void attribute(String name, Object value) throws XMLStreamException {
        xml.writeAttribute(name, legal(value.toString()));
    }

    private void endWithDetails(Result result, List<PeerFinding> findings) throws XMLStreamException {
        for (String line : ConformReport.details(result, findings)) {
            xml.writeCharacters(legal(line) + "\n");
        }
        xml.writeEndElement();
    }

    /** The writer escapes markup, but XML has no way at all to hold control characters or these. */
    private static String legal(String text) {
        return Console.printable(text).replaceAll("[\\x{FFFE}\\x{FFFF}\\p{Cs}]", "?");
    }
}
