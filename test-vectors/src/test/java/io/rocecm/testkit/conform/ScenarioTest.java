package io.rocecm.testkit.conform;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScenarioTest {
    private static final String HEAD = "rocecm-scenario 1\npeer listener\nlevel advised\nchecks it\n";
    private static final String STEPS = "send REQ pathMtu=3\nexpect REP within 1.5s localQpn>=2\n";

    private static List<Step> steps(String text) throws ScenarioFormatException {
        return Scenario.parse("x", text).steps();
    }

    @Test
    void theHeaderIsRead() throws IOException {
        Scenario scenario = Scenario.parse("dir/my.test.scenario", """
                # Mine
                rocecm-scenario 1
                checks One,  # a comment
                checks x = 2.
                peer client
                level required
                slow
                catches bug 7
                expect REQ
                """);

        assertThat(scenario.name()).isEqualTo("my.test");
        assertThat(scenario.checks()).isEqualTo("One, x = 2.");
        assertThat(scenario.peer()).isEqualTo(Scenario.Peer.CLIENT);
        assertThat(scenario.isRequired()).isTrue();
        assertThat(scenario.isSlow()).isTrue();
        assertThat(scenario.catches()).containsExactly("bug 7");
    }

    @Test
    void theWayAFileIsSavedOrTypedDoesNotMatter() throws IOException {
        String clean = HEAD + STEPS;
        for (String variant : List.of(
                "\uFEFF" + clean,
                clean.replace("\n", "\r\n"),
                clean.replace("\n", "\r"),
                clean.replace("\n", "  \n\t "),
                clean.replace(" ", "\u00A0"),
                clean.replace(" ", "\t"),
                clean.replace("=3", " = 0x03").replace("1.5s", "1500 ms"),
                clean.toUpperCase(Locale.ROOT),
                clean.strip())) {
            assertThat(steps(variant)).as(variant).isEqualTo(steps(clean));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            sned REQ                          | 5 | 'sned' is not one of checks,
            send REQ;sned RTU                 | 6 | 'sned' is not send, expect, assume or wait
            send RQ                           | 5 | 'RQ' is not one of the messages [REQ,
            send REQ mtu=3                    | 5 | REQ has no field 'mtu'; did you mean pathMtu?
            send REQ local_qpn=3              | 5 | REQ has no field 'local_qpn'; did you mean localQpn?
            send REQ;;  pathMtu=16            | 7 | pathMtu must be 0 to 15, not '16'
            send REQ pathMtu=-1               | 5 | pathMtu must be 0 to 15, not '-1'
            send REQ pathMtu                  | 5 | 'pathMtu' does not belong here
            send REQ pathMtu<=3               | 5 | 'send' sets fields with =, not <=
            send REQ ipcm.data=0xabc          | 5 | ipcm.data takes 0x and up to 56 whole bytes
            send REQ mad.length=9             | 5 | mad.length must be a number from 64 to 1024
            send REQ ip.checksum=bad          | 5 | ip.checksum can be expected, but not set
            send REQ localQpn=$service        | 5 | $service does not fit localQpn
            send REQ localQpn=$qpn            | 5 | '$qpn' is not a field such as
            send REQ localQpn=$REP.localQpn   | 5 | no earlier step has a REP on 'a'
            send REQ;send RTU mad.status=$REQ.localQpn | 6 | localQpn has 24 bits, and mad.status only 16
            send RTU again                    | 5 | no earlier step sends an RTU on a
            send REQ;expect REP again         | 6 | no earlier step expects a REP on a
            send REQ;expect REP on b          | 6 | nothing can come on b
            send REQ on rep                   | 5 | 'rep' cannot name a connection
            send REQ;expect nothing           | 6 | say for how long
            send REQ;expect REP within 5      | 6 | '5' is not a time
            wait 1,5s                         | 5 | '1,5s' is not a time
            wait 601s                         | 5 | a time is at most 600s
            send DREQ;wait 1T                 | 6 | T comes from the REQ
            peer client                       | 5 | a scenario has one 'peer' line
            needs ipv5                        | 5 | 'ipv5' is not ipv4, ipv6, accept or reject
            slow                              | 5 | the scenario has no steps
            """)
    void anErrorNamesTheFileTheLineAndTheCause(String lines, int line, String cause) {
        assertThatThrownBy(() -> Scenario.parse("my.scenario", HEAD + lines.replace(';', '\n')))
                .isInstanceOf(ScenarioFormatException.class)
                .hasMessageStartingWith("my.scenario:" + line + ": " + cause);
    }

    @Test
    void theVersionAndTheHeaderAreDemanded() {
        assertThatThrownBy(() -> steps("")).hasMessage("x:1: a scenario starts with 'rocecm-scenario 1'");
        assertThatThrownBy(() -> steps("\nrocecm-scenario 2\nnew things"))
                .hasMessage("x:2: this rocecm reads format 1, not '2'");
        assertThatThrownBy(() -> steps(HEAD.replace("level advised", "") + STEPS))
                .hasMessageContaining("'level required' or");
        assertThatThrownBy(() -> steps(HEAD.replace("listener", "client") + STEPS))
                .hasMessageContaining("starts with 'expect REQ'");
    }

    @Test
    void filesThatAreNoScenarioAreRefusedWithTheCause(@TempDir Path folder) throws IOException {
        Path wide = Files.writeString(folder.resolve("wide"), HEAD + STEPS, StandardCharsets.UTF_16);
        Path large = Files.writeString(folder.resolve("large"), HEAD + STEPS.repeat(10_000));

        assertThatThrownBy(() -> Scenario.read(wide)).hasMessageContaining("UTF-16");
        assertThatThrownBy(() -> Scenario.read(large)).hasMessageContaining("at most 256 KiB");
    }

    /** Users keep their files. If this fails, a name or a word of format 1 has gone: restore it, and leave the file alone. */
    @Test
    void everyWordAndFieldOfFormatOneIsStillRead() throws IOException {
        Path frozen = Path.of(System.getProperty("rocecm.root"), "test-vectors/src/test/resources/format-1.scenario");

        assertThat(Scenario.read(frozen).steps()).hasSize(24);
    }

    @Test
    void wordsOfOtherScenariosInAnyPlaceGiveAnErrorOrARun() {
        SplittableRandom random = new SplittableRandom(1);
        List<List<String>> texts = Bench.builtIn().stream()
                .map(scenario -> List.of(scenario.text().split("(?<=[\\s=.])(?=\\S)", -1)))
                .toList();
        for (int i = 0; i < 3000; i++) {
            List<String> words = new ArrayList<>(texts.get(random.nextInt(texts.size())));
            List<String> donor = texts.get(random.nextInt(texts.size()));
            // The steps are at the end.
            words.set(words.size() - 1 - random.nextInt(15), donor.get(donor.size() - 1 - random.nextInt(15)));
            String text = String.join("", words);

            assertThatCode(() -> ScenarioFuzzer.fuzzerTestOneInput(text.getBytes(StandardCharsets.UTF_8)))
                    .as(text)
                    .doesNotThrowAnyException();
        }
    }

    @Test
    void everyBuiltInFileIsInTheIndex() throws IOException {
        Path folder =
                Path.of(System.getProperty("rocecm.root"), "test-vectors/src/main/resources/io/rocecm/testkit/conform");
        try (Stream<Path> files = Files.list(folder)) {
            assertThat(files.map(file -> file.getFileName().toString()).filter(name -> !name.equals("index.txt")))
                    .containsExactlyInAnyOrderElementsOf(
                            Bench.builtIn().stream().map(Scenario::source).toList());
        }
    }

    @Test
    void theManualsExamplesAreScenariosThatOurStackPasses() throws Exception {
        String manual = Files.readString(Path.of(System.getProperty("rocecm.root"), "docs", "scenarios.md"));
        List<String> examples = Pattern.compile("(?s)```text\n(rocecm-scenario.*?)```")
                .matcher(manual)
                .results()
                .map(found -> found.group(1))
                .toList();

        assertThat(examples).hasSize(2);
        for (String example : examples) {
            Scenario scenario = Scenario.parse("example", example);
            Bench bench = new Bench(
                    scenario.peer() == Scenario.Peer.CLIENT ? Bench.Application.CONNECTS : Bench.Application.ACCEPTS);
            assertThat(bench.tester.run(scenario).verdict()).isEqualTo(Verdict.PASSED);
        }
    }
}
