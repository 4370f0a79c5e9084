package io.rocecm.transport.journal;

import io.rocecm.api.internal.Callbacks;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A journal's file, locked against every other endpoint. Not through a channel, which an interrupt would close. */
public final class JournalFile implements Store {
    /** Closing any descriptor of a file drops the whole process's lock on it, so no file is opened twice. */
    private static final Set<Path> OPEN = ConcurrentHashMap.newKeySet();

    private static final ThreadLocal<Store> SIMULATED = new ThreadLocal<>();

    private final String name;
    private final Path path;
    private RandomAccessFile file;

    private JournalFile(String name, Path path, RandomAccessFile file) {
        this.name = name;
        this.path = path;
        this.file = file;
    }

    /** Makes the file if there is none, and changes none that there is. */
    public static Store open(Path given) throws IOException {
        Store simulated = SIMULATED.get();
        if (simulated != null) {
            return simulated;
        }
        createIfMissing(given);
        if (Files.notExists(given)) {
            throw new IOException("the journal " + given + " is a link to a file that does not exist");
        }
        Path path = given.toRealPath();
        if (!Files.isRegularFile(path)) {
            throw new IOException(given + " is not a regular file, so it cannot be a journal");
        }
        if (!OPEN.add(path)) {
            throw inUse(given);
        }
        try {
            return new JournalFile(given.toString(), path, lock(path));
        } catch (IOException | RuntimeException e) {
            OPEN.remove(path);
            throw e;
        }
    }

    /** Every journal that the work opens on this thread is this store. */
    public static <T> T simulating(Store store, Supplier<T> work) {
        SIMULATED.set(store);
        try {
            return work.get();
        } finally {
            SIMULATED.remove();
        }
    }

    /** Only for its owner, since its comm ids and PSNs would let anyone take the connections over. */
    private static void createIfMissing(Path path) throws IOException {
        try {
            Files.createFile(path, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        } catch (FileAlreadyExistsException e) {
            // It is read next.
        } catch (NoSuchFileException e) {
            throw new IOException("cannot make the journal " + path + ": its folder does not exist", e);
        } catch (AccessDeniedException e) {
            throw new IOException("cannot make the journal " + path + ": permission denied", e);
        }
    }

    private static RandomAccessFile lock(Path path) throws IOException {
        Object before = fileKey(path);
        RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw");
        try {
            // Another process may have put a new file there between our opening and locking, and holds that one.
            if (file.getChannel().tryLock() == null || !Objects.equals(before, fileKey(path))) {
                throw inUse(path);
            }
            return file;
        } catch (IOException | RuntimeException e) {
            file.close();
            throw e;
        }
    }

    private static @Nullable Object fileKey(Path path) throws IOException {
        return Files.readAttributes(path, BasicFileAttributes.class).fileKey();
    }

    private static IOException inUse(Path path) {
        return new IOException("the journal " + path + " is in use by another endpoint or process");
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public InputStream read() throws IOException {
        return new FileInputStream(file.getFD());
    }

    @Override
    public void append(byte[] bytes) throws IOException {
        file.write(bytes);
    }

    @Override
    public void replace(byte[] bytes) throws IOException {
        Path draft = path.resolveSibling(path.getFileName() + ".rocecm-new");
        Files.deleteIfExists(draft);
        createIfMissing(draft);
        RandomAccessFile next = lock(draft);
        try {
            next.write(bytes);
            // Or a power cut could leave the name on an empty file.
            next.getFD().sync();
            Files.move(draft, path, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            next.close();
            Files.deleteIfExists(draft);
            throw e;
        }
        RandomAccessFile old = file;
        file = next;
        old.close();
    }

    @Override
    public void close() {
        try {
            file.close();
        } catch (IOException e) {
            Callbacks.report("the journal " + name + " could not be closed", e);
        } finally {
            OPEN.remove(path);
        }
    }
}
