package io.rocecm.ernic;

import static java.nio.file.attribute.PosixFilePermissions.asFileAttribute;
import static java.nio.file.attribute.PosixFilePermissions.fromString;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.sun.jna.Function;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MappedWindowTest {
    private static final int NOBODY = 65_534;

    @TempDir
    Path directory;

    private Path file;

    @BeforeEach
    void makeFile() throws IOException {
        file = Files.write(directory.resolve("bar"), new byte[0x8_0000]);
    }

    @Test
    void storesLittleEndianWordsAtAnOffsetWithinAPage() throws IOException {
        try (RegisterWindow window = RegisterWindow.map(file, 0x1234, 0x2000)) {
            window.write(0x1FFC, 0x11223344);
            assertThat(window.read(0x1FFC)).isEqualTo(0x11223344);
        }
        assertThat(Arrays.copyOfRange(Files.readAllBytes(file), 0x3230, 0x3235))
                .containsExactly(0x44, 0x33, 0x22, 0x11, 0);
    }

    @Test
    void mapsACharacterDevice() throws IOException {
        try (RegisterWindow window = RegisterWindow.mapReadOnly(Path.of("/dev/zero"), 0, 4096)) {
            assertThat(window.size()).isEqualTo(4096);
            assertThat(window.read(4092)).isZero();
        }
    }

    @Test
    void checksEveryAccess() throws IOException {
        RegisterWindow window = RegisterWindow.map(file, 0, 16);
        for (int offset : new int[] {-4, 2, 16, Integer.MAX_VALUE - 3}) {
            assertThatIndexOutOfBoundsException().isThrownBy(() -> window.read(offset));
            assertThatIndexOutOfBoundsException().isThrownBy(() -> window.write(offset, 1));
        }
        window.close();
        window.close();
        assertThatIllegalStateException().isThrownBy(() -> window.read(0)).withMessageEndingWith("is closed");
        assertThatIllegalStateException().isThrownBy(() -> window.write(0, 1));
    }

    @Test
    void oneDriverAtATimeButAnyNumberOfReaders() throws IOException {
        try (RegisterWindow driver = RegisterWindow.map(file, 0, 0x4_0000)) {
            driver.write(8, 7);
            try (RegisterWindow reader = RegisterWindow.mapReadOnly(file, 0, 0x4_0000);
                    RegisterWindow neighbour = RegisterWindow.map(file, 0x4_0000, 0x4_0000)) {
                assertThat(reader.read(8)).isEqualTo(7);
                assertThat(neighbour.read(8)).isZero();
                assertThatIllegalStateException().isThrownBy(() -> reader.write(8, 0));
            }
            // Closing those other descriptors has not dropped the lock.
            assertThatIOException()
                    .isThrownBy(() -> RegisterWindow.map(file, 0x100, 0x100))
                    .withMessageContaining("is in use");
        }
        RegisterWindow.map(file, 0, 0x4_0000).close();
    }

    @Test
    void eachFailureHasItsOwnWords() {
        assertThatIOException()
                .isThrownBy(() -> RegisterWindow.map(directory.resolve("uio9"), 0, 4))
                .withMessageEndingWith("uio9 does not exist");
        assertThatIOException()
                .isThrownBy(() -> RegisterWindow.map(directory, 0, 4))
                .withMessageContaining("is a directory");
        assertThatIOException()
                .isThrownBy(() -> RegisterWindow.map(file, 0x8_0000, 4))
                .withMessageEndingWith("has 0x80000 bytes, so nothing is at offset 0x80000");
        assertThatIOException()
                .isThrownBy(() -> RegisterWindow.mapReadOnly(Path.of("/dev/null"), 0, 4))
                .withMessageStartingWith("cannot map /dev/null: ");
        assertThatIOException()
                .isThrownBy(() -> DmaMemory.map(file, 0x1000, 0x8_0000, 0))
                .withMessageContaining("has only 520192 bytes");
        assertThatIllegalArgumentException().isThrownBy(() -> RegisterWindow.map(file, 2, 4));
    }

    @Test
    void noPermissionSaysWhatToGrant() throws IOException {
        // Loads the classes while they can still be read.
        RegisterWindow.map(file, 0, 4).close();
        Path hidden = Files.createDirectory(directory.resolve("hidden"), asFileAttribute(Set.of()));
        Files.setPosixFilePermissions(directory, fromString("rwxr-xr-x"));
        Files.setPosixFilePermissions(file, fromString("r--r--r--"));
        // Root passes every check, so this thread alone uses files as nobody. For any other user the call does nothing.
        Function setFileUser =
                NativeLibrary.getInstance(Platform.C_LIBRARY_NAME).getFunction("setfsuid");
        for (Path path : List.of(file, hidden.resolve("resource2"))) {
            Throwable failure = catchThrowable(() -> {
                int user = setFileUser.invokeInt(new Object[] {NOBODY});
                try {
                    RegisterWindow.map(path, 0, 4).close();
                } finally {
                    setFileUser.invokeInt(new Object[] {user});
                }
            });
            assertThat(failure)
                    .isInstanceOf(IOException.class)
                    .hasMessage("no permission to open " + path + ": run as root, or give this user access to it");
        }
        Files.delete(hidden);
    }

    @Test
    void aFailedOpenReleasesTheWindow() throws IOException {
        RegisterWindow window = RegisterWindow.map(file, 0, Generation.V4.windowSize());
        assertThatIOException()
                .isThrownBy(Ernic.builder(window).generation(Generation.V4)::open)
                .withMessage("the window has 0x80000 bytes, but a V4 needs 0x180200 to reach queue pair 2");
        RegisterWindow.map(file, 0, 4).close();
    }

    @Test
    void theIdentityIsTheSameHoweverTheFileIsNamed() throws IOException {
        for (Path name : List.of(file, Files.createSymbolicLink(directory.resolve("link"), file))) {
            try (Ernic ernic =
                    Ernic.builder(RegisterWindow.map(name, 0x4_0000, 0x4_0000)).open()) {
                assertThat(ernic.identity()).isEqualTo("ERNIC V3 at " + file.toRealPath() + "@0x40000");
            }
        }
        assertThat(new Bench(Generation.V4).withoutDma().open().identity()).isEqualTo("ERNIC V4");
    }

    @Test
    void dmaCopiesAnyBytesInWholeWords() throws IOException {
        long bus = 0xA350_0000_0000_0000L;
        try (DmaMemory memory = DmaMemory.map(file, 0x100, 16, bus)) {
            memory.write(bus, new byte[] {9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9});
            memory.write(bus + 3, new byte[] {1, 2, 3, 4, 5, -1});
            assertThat(memory.read(bus + 2, 8)).containsExactly(9, 1, 2, 3, 4, 5, -1, 9);
            assertThat(memory.readWord(bus + 4)).isEqualTo(0x05040302);
            assertThatIndexOutOfBoundsException().isThrownBy(() -> memory.read(bus + 15, 2));
            assertThatIndexOutOfBoundsException().isThrownBy(() -> memory.readWord(bus + (1L << 32)));
        }
    }

    @Test
    void onAPlainFileTeardownWarnsAndFinishes() throws IOException {
        Bench bench = new Bench(Generation.V3, RegisterWindow.map(file, 0x4_0000, 0x4_0000));
        bench.open(bench.withoutDma());
        var queuePair = bench.connect(ErnicOptions.NONE);
        assertThat(Arrays.copyOfRange(Files.readAllBytes(file), 0x6_0348, 0x6_034C))
                .containsExactly(0x23, 1, 0, 0);
        var stopped = queuePair.stop();
        bench.advance(Duration.ofMillis(900));
        assertThat(stopped).isNotDone();
        bench.advance(Duration.ofMillis(200));
        assertThat(stopped).isCompleted();
        assertThat(bench.warnings)
                .satisfiesExactly(
                        off -> assertThat(off).contains("switched off"),
                        late -> assertThat(late).startsWith("queue pair 2 has not drained"));
        assertThat(bench.window.read(0x2_0300) & 1).isZero();
        assertThat(bench.isIdle()).isTrue();
        bench.ernic.close();
    }
}
