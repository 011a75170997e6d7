"""Has cvc5, which shares no code with Z3, answer the questions of a certificate."""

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
