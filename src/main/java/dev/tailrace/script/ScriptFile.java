package dev.tailrace.script;

import com.google.common.base.CharMatcher;
import dev.tailrace.problem.ErrorCode;
import dev.tailrace.problem.Location;
import dev.tailrace.problem.Problem;
import dev.tailrace.problem.ProblemException;
import dev.tailrace.problem.Secrets;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** A script's text as the user sees it in an editor. */
public record ScriptFile(String name, String text) {
    static final int MAX_BYTES = 4 << 20;

    public static ScriptFile of(String name, String savedText) {
        return new ScriptFile(name, savedText.replaceFirst("^\uFEFF", "").replaceAll("\r\n?", "\n"));
    }

    public static ScriptFile read(Path path) {
        try {
            if (Files.size(path) > MAX_BYTES) {
                throw unreadable(
                        path,
                        "it has %d bytes, and the limit is 4 MiB".formatted(Files.size(path)),
                        "check that this is the right file");
            }
            return of(path.toString(), Files.readString(path));
        } catch (NoSuchFileException e) {
            throw unreadable(path, "there is no such file", "check the path");
        } catch (CharacterCodingException e) {
            throw unreadable(path, "it is not UTF-8 text", "save it as UTF-8");
        } catch (IOException e) {
            throw unreadable(path, e.toString(), "name a file that this user may read");
        }
    }

    Location locate(int offset) {
        int lineStart = text.lastIndexOf('\n', offset - 1) + 1;
        int lineEnd = text.indexOf('\n', offset);
        int line = 1 + CharMatcher.is('\n').countIn(text.substring(0, lineStart));
        String lineText = text.substring(lineStart, lineEnd < 0 ? text.length() : lineEnd);
        return new Location(name, line, offset - lineStart + 1, Secrets.maskAssignments(lineText));
    }

    Problem problem(int offset, String message, String fix) {
        return new Problem(ErrorCode.SCRIPT_INVALID, message, fix, locate(offset));
    }

    private static ProblemException unreadable(Path path, String reason, String fix) {
        return ErrorCode.SCRIPT_INVALID.failure("cannot read the script %s: %s".formatted(path, reason), fix);
    }
}
