"""Runs every command in the current folder. CI does so where only the wheel is installed."""

import subprocess
import sysconfig
from pathlib import Path

FILES = {
    "coins.uai": "BAYES 2 2 2 2 1 0 2 0 1 2 .5 .5 4 .9 .1 .2 .8",
    "cases.csv": "0,1\n1,\n,0\n",
    "steps.csv": "1\n0\n1\n",
    "bet.net": """net {} decision bet { states = ("no" "yes"); } utility gain {}
        potential (bet) {} potential (gain | bet) { data = (0 1); }""",
    "plant.xml": """<opsa-mef><define-fault-tree name="plant">
        <define-gate name="top"><basic-event name="pump"/></define-gate>
        <define-basic-event name="pump"><float value="0.1"/></define-basic-event>
        </define-fault-tree></opsa-mef>""",
    "board.txt": "1??\n???\n",
    "events.csv": "subject,relation,object\nfox,eats,hen\nfox,eats,duck\nowl,hunts,mouse\n",
}
COMMANDS = [
    "demo --plot demo.png",
    "convert coins.uai coins.xdsl",
    "info coins.xdsl",
    "infer coins.uai -e 1=1 --plot posterior.png",
    "infer coins.uai --cases cases.csv --out answers.csv",
    "diagnose coins.uai 0",
    "decide bet.net",
    "track coins.uai steps.csv --previous 0=1",
    "reliability plant.xml",
    "fit coins.uai cases.csv --out fitted.uai",
    "learn events.csv --out learned.bif",
    "minesweeper solve board.txt --mines 2",
    "minesweeper play --level beginner --games 2",
    "experiment --out experiment --size 6 --mines 5 --games 1",
    "factorize events.csv --rank 2 --out poisson",
    "factorize events.csv --model boolean-cp --out boolean",
    "facts events.csv --out facts",
]

if __name__ == "__main__":
    for name, text in FILES.items():
        Path(name).write_text(text)
    program = Path(sysconfig.get_path("scripts"), "tallynet")
    for command in COMMANDS:
        print("tallynet", command, flush=True)
        subprocess.run([program, *command.split()], stdout=subprocess.DEVNULL, check=True)
