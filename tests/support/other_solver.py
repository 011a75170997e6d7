"""Has cvc5, which shares no code with Z3, answer the questions of a certificate."""

import hashlib

import cvc5


def answers_of_cvc5(certificate):
    terms = cvc5.TermManager()
    solver, symbols = cvc5.Solver(terms), cvc5.SymbolManager(terms)
    solver.setOption("incremental", "true")
    parser = cvc5.InputParser(solver, symbols)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, certificate, "certificate")
    answers = []
    while not (command := parser.nextCommand()).isNull():
        answers += command.invoke(solver, symbols).splitlines()
    return answers


def without_repeats(certificate, asked):
    """Leaves out each check whose whole stack of commands is among those `asked`, and adds the others.

    The certificates of one table share most of their lemmas.
    """
    stack, kept = [hashlib.sha256()], []
    for line in certificate.split("\n"):
        if line == "(push 1)":
            stack.append(stack[-1].copy())
        elif line == "(pop 1)":
            stack.pop()
        elif line == "(reset)":
            stack = [hashlib.sha256()]
        elif line == "(check-sat)":
            if stack[-1].digest() in asked:
                continue
            asked.add(stack[-1].digest())
        elif not line.startswith(";"):
            stack[-1].update(f"{line}\n".encode())
        kept.append(line)
    return "\n".join(kept)
