package io.rocecm.interop;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The archive and the jars, as a user gets them. */
class PackagingIT {
    private static final String NAME = "rocecm-" + System.getProperty("rocecm.version");
    private static final Path JDK = Path.of(System.getProperty("java.home"), "bin");

    @RegisterExtension
    final Lab lab = new Lab();

    @TempDir
    Path folder;

    private Path home;

    @BeforeEach
    void unpack() throws IOException {
        Path parent = Files.createDirectory(folder.resolve("my programs"));
        Path archive = Lab.ROOT.resolve("tools/target/" + NAME + ".tar.gz");
        succeed("tar", "-xzf", archive, "-C", parent);
        home = parent.resolve(NAME);
    }

    @Test
    void theCommandRunsThroughASymlinkWithoutAWarning() throws IOException {
        Path link = Files.createSymbolicLink(folder.resolve("rocecm"), home.resolve("bin/rocecm"));

        assertThat(succeed(link, "demo")).anyMatch(line -> line.contains("DREP"));
        assertThat(succeed(link, "--version")).containsExactly(NAME.replaceFirst("-", " "));
    }

    @Test
    void theCommandExportsVectorsWithoutJqwik() throws IOException {
        succeed(home.resolve("bin/rocecm"), "vectors", folder.resolve("vectors"));

        assertThat(jars("jqwik")).isEmpty();
        assertThat(folder.resolve("vectors")).isNotEmptyDirectory();
    }

    @Test
    void theReadmesCaptureIsThere() {
        Path capture = home.resolve("testdata/cases/flows/write-loss.pcap.gz");

        assertThat(succeed(home.resolve("bin/rocecm"), "analyze", capture))
                .anyMatch(line -> line.contains("heavy-loss"));
    }

    @Test
    void theExampleDesignSaysThatItCannotBeBuiltUnderASpace() {
        Program make = lab.local("make", "-C", home.resolve("examples/gateware").toString(), "verilator");

        assertThat(make.awaitExit()).isEqualTo(2);
        assertThat(make.errors()).singleElement().asString().contains("whose path has a space");
    }

    @Test
    void systemdAcceptsTheUnit() {
        assertThat(succeed("systemd-analyze", "verify", home.resolve("share/systemd/rocecm.service")))
                .isEmpty();
    }

    @Test
    void theDaemonSaysThatItIsReadyWhereTemporaryFilesCannotBeRun() throws IOException {
        Path temporary = Files.createDirectory(folder.resolve("tmp"));
        Path manager = folder.resolve("notify");
        Program notices = lab.local("socat", "-u", "UNIX-RECVFROM:" + manager + ",fork", "SYSTEM:cat; echo");
        String script = """
                ip link set lo up && mount -t tmpfs -o noexec tmpfs "$1" || exit
                until [ -S "$2" ]; do sleep 0.1; done
                export NOTIFY_SOCKET="$2" XDG_CACHE_HOME="$1" JAVA_OPTS="-Djava.io.tmpdir=$1 -Duser.home=$1"
                exec "$3/bin/rocecm" serve --config "$3/share/systemd/rocecm.conf" --address 127.0.0.1 \\
                  --socket "$1/socket" --capture-dir "$1" --state "$1/state"
                """;
        Program daemon = lab.local(
                "unshare",
                "-m",
                "-n",
                "sh",
                "-c",
                script,
                "sh",
                temporary.toString(),
                manager.toString(),
                home.toString());

        notices.awaitLine("READY=1");
        assertThat(daemon.terminate()).isZero();
        notices.awaitLine("STOPPING=1");
        assertThat(daemon.errors()).isEmpty();
    }

    @Test
    void theManPagesRenderWithoutAWarning() throws IOException {
        try (Stream<Path> pages = Files.list(home.resolve("share/man/man1"))) {
            assertThat(pages)
                    .hasSizeGreaterThan(10)
                    .allSatisfy(page -> assertThat(succeed("groff", "-ww", "-man", "-Tascii", "-P-cbou", page))
                            .contains("SYNOPSIS"));
        }
    }

    @Test
    void bashCompletesAnOption() {
        String script =
                "compopt() { :; }; source \"$0\"; COMP_LINE='rocecm analyze --su'; COMP_WORDS=($COMP_LINE); COMP_CWORD=2;"
                        + " _complete_rocecm; echo \"${COMPREPLY[@]}\"";

        assertThat(succeed("bash", "-c", script, home.resolve("share/bash-completion/completions/rocecm")))
                .containsExactly("--summary");
    }

    @Test
    void theReadmeExampleRunsOnTheModulePath() throws IOException {
        String readme = Files.readString(home.resolve("README.md"));
        String example = readme.substring(readme.indexOf("```java\n") + 8).split("```", 2)[0];
        String address = "127.63.1." + ThreadLocalRandom.current().nextInt(1, 255);
        Path main = Files.writeString(
                folder.resolve("Hello.java"), "package hello;\n" + example.replace("127.0.0.1", address));
        Path module =
                Files.writeString(folder.resolve("module-info.java"), "module hello { requires io.rocecm.transport; }");
        Path classes = folder.resolve("classes");
        String libraries = jars("cm-", "mad-codec", "qp1-transport", "netty", "jna", "jspecify");

        succeed(JDK.resolve("javac"), "-p", libraries, "-d", classes, module, main);
        List<String> output = succeed(
                JDK.resolve("java"),
                "-Dio.netty.machineId=02:00:00:00:00:00",
                "--enable-native-access=io.netty.common,com.sun.jna",
                "--add-modules=io.netty.transport.epoll.linux.x86_64",
                "-p",
                classes + File.pathSeparator + libraries,
                "-m",
                "hello/hello.Hello");

        assertThat(output).first().asString().startsWith("QueuePair[localQpn=2, remoteQpn=2,");
    }

    private String jars(String... prefixes) throws IOException {
        try (Stream<Path> all = Files.list(home.resolve("lib"))) {
            return all.filter(jar ->
                            Stream.of(prefixes).anyMatch(jar.getFileName().toString()::startsWith))
                    .map(Path::toString)
                    .collect(Collectors.joining(File.pathSeparator));
        }
    }

    /** The output of a command that must succeed and say nothing on standard error. */
    private List<String> succeed(Object... command) {
        Program program = lab.local(Stream.of(command).map(Object::toString).toArray(String[]::new))
                .awaitSuccess();
        assertThat(program.errors()).isEmpty();
        return program.lines();
    }
}
