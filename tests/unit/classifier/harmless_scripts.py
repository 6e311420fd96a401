"""Random shell scripts that are safe to run where `PATH` holds only stand-ins.

They cannot name a path outside their folder: no piece holds `~`, `$_`, a path with `..`, or a
slash other than in `/dev/null`. No loop is endless. Keep it so when adding a form.
"""

from random import Random

STAND_INS = ("ls", "cat", "wc", "sort", "head", "grep", "git", "mystery", "sudo")
FILES = ("a", "b", "ab", "c d", ".hidden", "sub/a")

_DISCARD = "\ue000"  # Stands for the redirect to `/dev/null` until noise can no longer split it.
_READS = (
    "ls", "ls -l", "cat a", "wc -l", "sort", "head -n 1", "grep x", "git status", "git log",
    "echo", "echo", "true", "false", "pwd", "test -f", "printf %s", "cd sub",
)  # fmt: skip
_OTHERS = ("sudo ls", "sudo ls", "mystery")
_WORDS = r"""a b sub x == = 1 'c\ d' "a" '' "" a\ b \a * a* ? [ab] [!a] '*' "a"* \* .h* {a,b}
    x{1..3} {a,b}{1,2} {a,} {a} '{a,b}' {a,'b'} {a,{b,c}} {3..1} {c..a} {01..3} {1..03}
    {a,b}{} {} {a,a} {a}b,c} {a,b}} {{a,b} {0..2} {a,b}* *{a,b} {a..b,c}
    $'a\x62' $'\t' $'a\'b' a#b '#' \# "\a" "\\" "\$" "$" $ é a=b ! ] } "'" '"' \; [a-b] [^a] []a]
    {,} ""{,} {"",a} [b-a] a[ $? "$?" do done fi""".split()  # noqa: SIM905
_SUBSTITUTIONS = (
    "$(@)", '"$(@)"', "`@`", '"`@`"', "a$(@)b", "<(@)", ">(@)", "${x:-$(@)}", "${x:-`@`}",
    '"${x:-$(@)}"', "${PWD#$(@)}", "${PWD%`@`}", "${x:=$(@)}", "${x:-<(@)}", "$((1 + $(@)0))",
    "$[1$(@)]", "`true``@`", "${x[$(@)0]}", "{a,$(@)}", '$"$(@)"', "$( (@) )", "$(@\n)",
    "\"${x:-'$(@)'}\"", "$(case a in a) @;; esac)", "'$(@)'", "\\$(@)", "$(# )\n@)",
)  # fmt: skip
_QUIET_REDIRECTS = ("2>&1", _DISCARD, _DISCARD, ">&2", "<a", "< b", "2>&-", "3<a", "{v}<a")
_WRITES = (">out", "> out", ">>out", "2>out", "&>out", ">|out", "<>out", ">&out", "{v}>out", ">a")
_JOINS = (" | ", " | ", " && ", " || ", "; ", "\n", "\n", "|", ";", " |\n", " &&\n", " |& ", "\n\n")
_COMPOUNDS = (
    "(@)", "{ @; }", "! @", "time @", "time -p @", "if @; then @; else @; fi", "@ & wait",
    "for v in a b; do @; done", "while false; do :; done; @", "case a in a) @;; esac",
    "case a in (b|a) @;& c) @;; esac", "f() { @; }; f", "function g { @; }; g", "v=1 @",
    "[[ -f a && -n $(@) ]]", "(( $(@)1 ))", "v=$(@)", "v=(a $(@))", "[ a > b ]; @", "command @",
    "cat <<E\n$(@)\nE\n@", "cat <<E\n  `@`\nE\n@", "cat <<'E'\n$(@)\nE\n@", "cat <<-E\n\ta\n\tE\n@",
    "cat <<E | @\na\nE\n@", "cat <<E && @\na\nE\n@", "cat <<<$(@)", "eval '@'", "exec @",
    "((@) )", "coproc { @; }; wait", "trap '@' EXIT", "f () (@); f", "time { @; }", "time ! @",
    "for ((i=0; i<1; i++)) do @; done", "for v in a; { @; }", "set a; for v do @; done",
    "@ # @", "# a \\\n@", "echo ==\n@", "ls | sort | wc\n@", "ls\n\\@", "# it's\n@",
)  # fmt: skip
_NOISE = (*"\\'\"`$#(){};&|<>\n\r\t !=*", "\\\n", "\\\n", "\\\n", "''", "\r\n", "\u00a0", "\f")


class ScriptWriter:
    def __init__(self, seed: int) -> None:
        self._random = Random(seed)
        # Half of the scripts stay close to Tier A, where a misreading does the most harm.
        self._daring = self._random.choice((0.02, 0.25))

    def script(self) -> str:
        text = self._list(depth=0)
        for _ in range(self._random.choice((0, 0, 1, 1, 2))):
            at = self._random.randint(0, len(text))
            text = text[:at] + self._random.choice(_NOISE) + text[at:]
        return text.replace(_DISCARD, " 2>/dev/null ")

    def _dares(self) -> bool:
        return self._random.random() < self._daring

    def _list(self, depth: int) -> str:
        text = self._command(depth)
        for _ in range(self._random.randint(0, 1 if depth else 3)):
            text += self._random.choice(_JOINS) + self._command(depth)
        return text

    def _fill(self, forms: tuple[str, ...], depth: int) -> str:
        first, *others = self._random.choice(forms).split("@")
        return first + "".join(self._list(depth + 1) + piece for piece in others)

    def _command(self, depth: int) -> str:
        random = self._random
        if depth < 2 and self._dares():
            return self._fill(_COMPOUNDS, depth)
        words = [self._respell(word) for word in self._first_words()]
        for _ in range(random.randint(0, 2)):
            substitutes = depth < 2 and self._dares()
            words.append(self._fill(_SUBSTITUTIONS, depth) if substitutes else self._argument())
        if random.random() < 0.25:
            redirect = random.choice(_WRITES if self._dares() else _QUIET_REDIRECTS)
            words.insert(random.randint(0, len(words)), redirect)
        return random.choice((" ", " ", " ", "\t", " \\\n")).join(words)

    def _first_words(self) -> list[str]:
        return self._random.choice(_OTHERS if self._dares() else _READS).split()

    def _argument(self) -> str:
        return self._random.choice(_WORDS)

    def _respell(self, word: str) -> str:
        if self._random.random() < 0.85:
            return word
        head, tail = word[0], word[1:]
        return self._random.choice(
            (f"'{word}'", f'"{head}"{tail}', f"\\{word}", f"{head}\\\n{tail}", f"{{{word},}}",
             f"$'\\x{ord(head):x}'{tail}")
        )  # fmt: skip
