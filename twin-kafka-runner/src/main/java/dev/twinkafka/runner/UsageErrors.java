package dev.twinkafka.runner;

import dev.twinkafka.internal.support.Printable;
import java.util.List;
import java.util.Map;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;

/** Prints what is wrong with a command line. Picocli would quote the value after an unknown flag, which may be a secret. */
final class UsageErrors implements CommandLine.IParameterExceptionHandler {

    @Override
    public int handleParseException(ParameterException error, String[] arguments) {
        CommandLine line = error.getCommandLine();
        line.getErr()
                .println(line.getUnmatchedArguments().stream()
                        .findFirst()
                        .map(first -> unknown(line, first))
                        .orElse(error.getMessage()));
        line.usage(line.getErr());
        return ExitCodes.USAGE;
    }

    private static String unknown(CommandLine line, String argument) {
        Map<String, CommandLine> commands = line.getCommandSpec().root().subcommands();
        if (!argument.startsWith("-")) {
            return line.getParent() != null
                    ? line.getCommandName() + " has too many arguments."
                    : "Unknown command: " + Printable.quoted(argument) + ". The commands are "
                            + String.join(", ", commands.keySet()) + ".";
        }
        String flag = argument.replaceFirst("(?s)=.*", "");
        List<String> owners = commands.values().stream()
                .filter(command -> command.getCommandSpec().optionsMap().containsKey(flag))
                .map(CommandLine::getCommandName)
                .toList();
        return MirrorMakerOptions.unsupported(flag)
                .orElse(
                        owners.isEmpty()
                                ? "Unknown option: '" + Printable.of(flag, 100)
                                        + "'. A Spring setting is written --some.key=value."
                                : flag + " goes after " + String.join(" or ", owners) + ".");
    }
}
