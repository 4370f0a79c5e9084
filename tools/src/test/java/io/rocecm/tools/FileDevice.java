package io.rocecm.tools;

import io.rocecm.ernic.Generation;
import io.rocecm.ernic.map.Register;
import io.rocecm.ernic.map.RegisterMap;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Path;

/** Two plain files that stand for an ERNIC and its memory, and outlive a process. Its queue pairs never drain. */
record FileDevice(Path registers, Path memory) {
    private static final RegisterMap MAP = new RegisterMap(Generation.V3);

    static FileDevice in(Path folder) throws IOException {
        FileDevice device = new FileDevice(folder.resolve("registers"), folder.resolve("memory"));
        try (RandomAccessFile registers = open(device.registers);
                RandomAccessFile memory = open(device.memory)) {
            registers.setLength(Generation.V3.windowSize());
            memory.setLength(32 << 20);
        }
        return device;
    }

    private static RandomAccessFile open(Path file) throws IOException {
        return new RandomAccessFile(file.toFile(), "rw");
    }

    String options() {
        return "--device " + registers + " --dma " + memory + ":32M:0x80000000";
    }

    boolean isEnabled(int qpn) {
        try (RandomAccessFile file = open(registers)) {
            file.seek(MAP.offset(Register.QPCONF, qpn));
            return (file.read() & 1) == 1;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void makeFatal(int qpn) throws IOException {
        try (RandomAccessFile file = open(registers)) {
            file.seek(MAP.offset(Register.STATQP, qpn));
            file.write(1);
        }
    }
}
