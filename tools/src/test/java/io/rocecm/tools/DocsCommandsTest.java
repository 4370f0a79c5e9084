package io.rocecm.tools;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.testkit.vectors.GoldenFrame;
import io.rocecm.tools.Docs.Block;
import io.rocecm.tools.Invocation.Result;
import io.rocecm.tools.cli.Exit;
import io.rocecm.tools.options.Values;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;

/** Runs the commands that the docs show, and compares their output. docs/testing.md has the conventions. */
class DocsCommandsTest {
    private static final Pattern ROCECM = Pattern.compile("(?:^|sudo |\\| )(?:\\./)?rocecm (.*)");
    private static final Pattern OUT_OF_REACH = Pattern.compile("sudo |\\| |raw:|/dev/|/sys/|\\$");
    private static final Pattern NO_PEER = Pattern.compile(
            "(demo|decode|analyze|diff|regs|vectors|replay(?!.* --to)|conform --(list|print|export))\\b.*");
    private static final String LOOPBACK = "127\\.0\\.0\\.\\d+";
    private static final String OUTPUT_OF = "output of: ";
    private static final String RUN_BY = "run by: ";
    private static final String PART_OF = "part of: ";
    private static final CommandLine PARSER = parser();

    private final String loopback = Invocation.freshLoopback();
    private final List<Invocation> servers = new ArrayList<>();

    @TempDir
    private Path scratch;

    static List<Block> blocks() {
        return Docs.blocks().stream()
                .filter(block -> !block.language().equals("java"))
                .toList();
    }

    @BeforeEach
    void makeTheFilesThatTheDocsName() throws IOException {
        Path capture = Docs.ROOT.resolve("testdata/linux/roce-nvme-connect.pcap");
        Files.copy(capture, scratch.resolve("trace.pcap"));
        Files.copy(capture, scratch.resolve("works.pcap"));
        String req = HexFormat.of().formatHex(GoldenFrame.all().get(0).bytes(true, true));
        Files.writeString(scratch.resolve("fails.hex"), req);
        Files.writeString(scratch.resolve("bench.hex"), req + "\n" + req.substring(0, 2) + "O" + req.substring(3));
        Files.writeString(scratch.resolve("stall.txt"), RegsTest.STALL);
        Block scenario =
                Docs.blocks(Docs.ROOT.resolve("docs/scenarios.md")).findFirst().orElseThrow();
        Files.writeString(scratch.resolve("mine.scenario"), scenario.text());
    }

    @AfterEach
    void stopServers() {
        servers.forEach(Invocation::interrupt);
    }

    @ParameterizedTest
    @MethodSource("blocks")
    void works(Block block) throws Exception {
        String text = block.text().replace("\\\n", " ");
        if (block.note().startsWith(RUN_BY)) {
            String test = block.note().substring(RUN_BY.length());
            assertThat(Docs.read(Docs.ROOT.resolve("interop/src/test/java/io/rocecm/interop/" + test + ".java")))
                    .contains(block.note());
        } else if (block.language().equals("sh")) {
            for (String line : text.lines().toList()) {
                command(line, "");
            }
        } else if (block.language().equals("console")) {
            assertThat(text).startsWith("$ ");
            for (String step : text.substring(2).split("(?m)^\\$ ", -1)) {
                command(step.substring(0, step.indexOf('\n')), step.substring(step.indexOf('\n') + 1));
            }
        } else if (block.note().startsWith(OUTPUT_OF)) {
            assertShown(text, Invocation.run(local(block.note().substring(OUTPUT_OF.length()))));
        } else if (block.note().startsWith(PART_OF)) {
            assertThat(Docs.read(Docs.ROOT.resolve(block.note().substring(PART_OF.length()))))
                    .contains(block.text());
        } else if (block.isScenario()) {
            Files.writeString(scratch.resolve("shown.scenario"), text);
            command("rocecm conform --list shown.scenario", "");
        } else if (block.language().equals("xml")) {
            for (String id : Docs.find("<artifactId>(?:rocecm-)?(.*?)<", text)) {
                assertThat(Docs.ROOT.resolve(id).resolve("pom.xml")).exists();
            }
            assertThat(Docs.read(Docs.ROOT.resolve("bom/pom.xml"))).contains(Docs.find("(<version>.*)", text));
        } else {
            assertThat(block.note()).as("no test covers " + block).startsWith("not tested: ");
        }
    }

    @Test
    void commandsWithinSentencesExistAndParse() {
        for (Path page : Docs.pages()) {
            for (String line : Docs.find("`(?:\\./)?rocecm ([a-z][^`]*)`", Docs.prose(page))) {
                String[] words = words(line);
                assertThat(PARSER.getSubcommands()).as(line).containsKey(words[0]);
                assertThat(PARSER.getSubcommands()
                                .get(words[0])
                                .getCommandSpec()
                                .optionsMap()
                                .keySet())
                        .containsAll(Docs.find("(--[\\w-]+)", line));
                boolean isSynopsis = words.length < 3 || line.matches(".*[ \\[][A-Z]+\\b.*");
                if (!isSynopsis) {
                    PARSER.parseArgs(words);
                }
            }
        }
    }

    private void command(String shown, String output) throws Exception {
        String line = shown.replaceAll("\\s+(#.*|&.*)", "").strip();
        var rocecm = ROCECM.matcher(line);
        if (!rocecm.find()) {
            otherProgram(line);
            return;
        }
        String args = rocecm.group(1);
        if (OUT_OF_REACH.matcher(line).find() || !(NO_PEER.matcher(args).matches() || staysOnLoopback(args))) {
            PARSER.parseArgs(words(args.replace("$BAR", "resource2")));
        } else if (args.startsWith("listen ") || args.startsWith("rping -s")) {
            servers.add(Invocation.start(local(args)));
            servers.get(servers.size() - 1).awaitOutput("listening");
        } else {
            Result result = Invocation.run(local(args.startsWith("bench ") ? args + " --connections 200" : args));
            // These two exit with 1 when they find the differences that they are there to show.
            int worst = args.startsWith("diff ") || args.startsWith("replay ") ? Exit.FAILED : Exit.DONE;
            assertThat(result.status()).as("%s: %s", line, result).isBetween(Exit.DONE, worst);
            if (!output.isEmpty()) {
                assertShown(output, result);
            }
        }
    }

    private static boolean staysOnLoopback(String args) {
        List<String> addresses = Docs.find("(\\d+\\.\\d+\\.\\d+\\.\\d+|\\[.*])", args);
        return !addresses.isEmpty() && addresses.stream().allMatch(address -> address.matches(LOOPBACK));
    }

    /** These take minutes, so only what they start is looked for. */
    private static void otherProgram(String line) throws ReflectiveOperationException {
        List<String> mainClass = Docs.find("\\bjava .* (io\\.rocecm\\S+)", line);
        if (!mainClass.isEmpty()) {
            Class.forName(mainClass.get(0)).getMethod("main", String[].class);
        } else if (line.startsWith("make -C ")) {
            assertThat(Docs.read(Docs.ROOT.resolve(words(line)[2]).resolve("Makefile")))
                    .contains("\n" + words(line)[3] + ":");
        } else if (line.startsWith("mvn ")) {
            for (String profile : Docs.find(" -P(\\w+)", line)) {
                assertThat(Docs.read(Docs.ROOT.resolve("pom.xml"))).contains("<id>" + profile + "</id>");
            }
        } else if (!line.matches("|[A-Z]+=\\S+|.*your-client.*")) {
            assertThat(Docs.ROOT.resolve(words(line)[0]))
                    .as("no test covers " + line)
                    .isExecutable();
        }
    }

    /** The arguments, with our own loopback address and with files where they lie. */
    private String[] local(String args) {
        return Arrays.stream(words(args.replaceAll(LOOPBACK, loopback)))
                .map(word -> word.startsWith("testdata/") ? Docs.ROOT + "/" + word : word)
                .map(word -> word.matches("mine|\\w+\\.[a-z]+(:\\w+)?") ? scratch + "/" + word : word)
                .toArray(String[]::new);
    }

    private static String[] words(String args) {
        return args.replace("'", "").split("\\s+");
    }

    private void assertShown(String shown, Result result) {
        String real = Stream.concat(result.out().stream(), result.err().lines())
                .map(line -> line.stripTrailing() + "\n")
                .collect(Collectors.joining())
                .replace(Docs.ROOT + "/", "")
                .replace(scratch + "/", "");
        String pattern = withoutRandomPsns(shown)
                .lines()
                .map(line ->
                        line.equals("...") ? "(?s:.*?)" : Pattern.quote(line).replace("...", "\\E.*\\Q") + "\n")
                .collect(Collectors.joining());
        assertThat(withoutRandomPsns(real).matches(pattern))
                .as("the docs show%n%sbut the command prints%n%s", shown, real)
                .isTrue();
    }

    /** The demo draws its PSNs anew for each run, and shows them in hex. */
    private static String withoutRandomPsns(String text) {
        return text.replaceAll("(PSN +(?:= )?|receives from )0x\\p{XDigit}+", "$1");
    }

    private static CommandLine parser() {
        CommandLine parser = Rocecm.model().setExpandAtFiles(false).setCaseInsensitiveEnumValuesAllowed(true);
        Values.register(parser);
        return parser;
    }
}
