package io.rocecm.tools;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The command as a process of its own, with real streams and signals. */
final class Launched implements AutoCloseable {
    private final Process process;
    private final BufferedReader out;

    private Launched(ProcessBuilder builder) throws IOException {
        process = builder.start();
        out = process.inputReader(UTF_8);
    }

    static Launched start(ProcessBuilder.Redirect out, String line) throws IOException {
        return start(out, List.of(Main.class.getName()), line);
    }

    /** With the JVM's options and its main class. */
    static Launched start(ProcessBuilder.Redirect out, List<String> jvm, String line) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path")));
        command.addAll(jvm);
        command.addAll(List.of(line.split(" ")));
        return new Launched(new ProcessBuilder(command).redirectOutput(out));
    }

    String readLine() throws IOException {
        return out.readLine();
    }

    String readError() throws IOException {
        return process.errorReader(UTF_8).readLine();
    }

    void stopReading() throws IOException {
        out.close();
    }

    /** Sends SIGTERM, and leaves the streams open. */
    Launched signal() {
        process.toHandle().destroy();
        return this;
    }

    /** Waits for the end, and only then reads. */
    int status() throws InterruptedException {
        return process.waitFor();
    }

    List<String> restOfOutput() {
        return out.lines().toList();
    }

    List<String> restOfErrors() {
        return process.errorReader(UTF_8).lines().toList();
    }

    @Override
    public void close() {
        process.destroyForcibly();
    }
}
